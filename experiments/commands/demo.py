"""Run both published methods on data that ships with the dependencies, and log them to MLflow.

It is short for `seglab run experiment=demo`.

example:
  seglab demo
"""

from argparse import ArgumentParser, Namespace

from seglab.experiments.commands import run


def add_arguments(parser: ArgumentParser) -> None:
    pass


def main(arguments: Namespace) -> int:
    return run.main(["experiment=demo"])

"""Repeat a logged run from its record, and say whether the outputs are identical.

The exit status is 0 if they are, and 1 if not. The repeat is logged as a new run.

example:
  seglab rerun 3f2a9c41
"""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run_id", metavar="RUN_ID", help="a run's id, or the start of it")
    parser.add_argument(
        "overrides",
        nargs="*",
        metavar="KEY=VALUE",
        help="for what the record cannot know: a secret, or data that has moved",
    )
    parser.add_argument("--config-dir", metavar="DIR", help="if your own methods have moved")


def main(arguments: Namespace) -> int:
    from seglab.experiments.repeating import differences, repeat

    first, second = repeat(arguments.run_id, arguments.overrides, arguments.config_dir)
    outputs, circumstances = differences(first, second)
    verdict = "differ from" if outputs else "are identical to"
    print(f"The outputs of {second.run_id} {verdict} those of {first.run_id}.")
    for line in outputs:
        print(f"  {line}")
    if circumstances:
        print("Since the first run:")
    for line in circumstances:
        print(f"  {line}")
    return int(bool(outputs))

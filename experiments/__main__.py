import sys

from seglab.experiments.cli import program

sys.exit(program())

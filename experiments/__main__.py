import sys

from seglab.experiments.cli import main

sys.exit(main())

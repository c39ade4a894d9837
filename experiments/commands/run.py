"""`seglab run`: Hydra's command line. Its help is in conf/config.yaml."""

from argparse import ArgumentParser

from seglab.experiments.composing import Composer
from seglab.experiments.overrides import protect_text

_TOPICS = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")


def main(words: list[str]) -> int:
    parser = _parser()
    arguments = parser.parse_intermixed_args(words)
    arguments.overrides = [protect_text(text) for text in arguments.overrides]
    composer = Composer(arguments.config_dir)
    if arguments.help or arguments.hydra_help or arguments.cfg or arguments.info:
        composer.show(parser, arguments)
        return 0

    from seglab.experiments.planning import plan_sweep
    from seglab.experiments.sweep import run_sweep

    sweep = plan_sweep(composer, arguments.overrides, multirun=arguments.multirun)
    return int(any(ending.error is not None for ending in run_sweep(sweep)))


def _parser() -> ArgumentParser:
    """With Hydra's flags. Hydra 1.3's own parser fails on Python 3.14 and later."""
    parser = ArgumentParser("seglab run", add_help=False, suggest_on_error=True)
    add = parser.add_argument
    add("overrides", nargs="*", help="GROUP=OPTION or KEY=VALUE; with -m, a,b sweeps")
    add("--multirun", "-m", action="store_true", help="run a sweep")
    add("--config-dir", "-cd", metavar="DIR", help="a folder with your own configs")
    add("--cfg", "-c", choices=("job", "hydra", "all"), help="print a config: job, hydra or all")
    add("--package", "-p", help="with --cfg: print only this part, such as method")
    add("--resolve", action="store_true", help="with --cfg: fill in each ${...}")
    add("--info", "-i", nargs="?", const="all", choices=_TOPICS, help="print what Hydra found")
    add("--hydra-help", action="store_true", help="print Hydra's own groups, such as launchers")
    add("--help", "-h", action="store_true", help="print this text")
    return parser

"""`seglab run`: Hydra's command line. Its help is in conf/config.yaml."""

from seglab.core.errors import InputError
from seglab.experiments.composing import Composer, hydra_parser
from seglab.experiments.overrides import protect_text


def main(words: list[str]) -> int:
    parser = hydra_parser()
    arguments = parser.parse_intermixed_args(words)
    if arguments.config_path or arguments.config_name or arguments.experimental_rerun:
        raise InputError("Add your own configs with --config-dir DIR and experiment=NAME.")
    arguments.overrides = [protect_text(text) for text in arguments.overrides]
    composer = Composer(arguments.config_dir)
    questions = ("help", "hydra_help", "cfg", "info", "shell_completion")
    if any(getattr(arguments, question) for question in questions):
        composer.show(parser, arguments)
        return 0

    from seglab.experiments.planning import plan_sweep
    from seglab.experiments.sweep import run_sweep

    sweep = plan_sweep(composer, arguments.overrides, multirun=arguments.multirun)
    return int(any(ending.error is not None for ending in run_sweep(sweep)))

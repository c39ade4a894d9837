"""One module per command, each with `add_arguments(parser)` and `main(arguments)`."""

"""The error that stands for a user's mistake."""


class InputError(ValueError):
    """Bad input or a bad setting. The command line prints its message as one line."""

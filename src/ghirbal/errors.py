"""The errors that users can act on."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy; commands print it and exit with 2."""

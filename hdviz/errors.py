"""The one exception that stands for bad input."""


class InputError(ValueError):
    """Input that cannot be used. The message is plain text and names the cause and the remedy."""

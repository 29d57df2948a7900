"""The one error that users are meant to see."""


class SaywhyError(ValueError):
    """Bad input, with a one-line message that names the cause."""

"""The errors that users are meant to see."""


class SaywhyError(ValueError):
    """Bad input, with a one-line message that names the cause."""


class StorageError(SaywhyError):
    """A model folder cannot be read or written."""


class UnknownError(SaywhyError):
    """The model has no such item or user."""

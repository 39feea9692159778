"""The one error that users are meant to see."""


class InputError(ValueError):
    """Input that can't be used. The message is one sentence that names the cause."""

"""The one error that users are meant to see."""


class InputError(Exception):
    """Bad input, settings or set-up. Its text is one line that names the cause."""

    def __str__(self) -> str:
        return " ".join(super().__str__().split())

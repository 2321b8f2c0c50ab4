"""The one error that users are meant to see."""


class InputError(Exception):
    """Bad input, settings or set-up. Its text is one line that names the cause."""

    def __str__(self) -> str:
        return " ".join(super().__str__().split())


def one_line(error: "InputError | OSError") -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)

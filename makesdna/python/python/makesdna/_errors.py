"""The exceptions. Beside these there are `FileNotFoundError` and `OSError`."""


class Error(Exception):
    """What every exception of this package is."""


class FormatError(Error, ValueError):
    """The file is damaged, or is in no format that we read."""


class PathError(Error, KeyError):
    """A path, an ID or a name is malformed, or names nothing."""

    def __str__(self) -> str:
        return Exception.__str__(self)


class RefusedError(Error, ValueError):
    """A value does not fit, or an edit would harm the file."""


class UnsupportedError(Error):
    """The format or its version does not allow this."""


class LimitError(Error):
    """A stated limit was passed."""


class HeaderError(Error):
    """A header cannot be read, or its struct cannot be laid out."""

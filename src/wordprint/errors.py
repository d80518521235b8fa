"""Faults that the user can put right. The command line prints them with no traceback and exits with status 2."""


class WordprintError(Exception):
    """The input or the call is at fault. The message gives the problem, the place and the way out."""


class DataError(WordprintError, ValueError):
    """The data cannot be read, or cannot serve for what was asked."""


class SettingError(WordprintError, ValueError):
    """A recipe, option or argument is wrong."""


class ModelFileError(WordprintError, ValueError):
    """A model file is missing, damaged, or of a newer format."""


class UnavailableError(WordprintError):
    """Something that the job needs is not installed, or cannot be downloaded."""

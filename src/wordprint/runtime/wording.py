"""Phrases that messages, the terminal and reports share."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_at_command_line: ContextVar[bool] = ContextVar("at_command_line", default=False)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def with_and(phrases: Iterable[str]) -> str:
    """As in `a, b and c`."""
    *first, last = phrases
    return f"{', '.join(first)} and {last}" if first else last


def file_size(size: float) -> str:
    """To three figures, in powers of 1,000.

    >>> file_size(999_700), file_size(12_363_000), file_size(48_250), file_size(12)
    ('1 MB', '12.4 MB', '48.2 kB', '12 bytes')
    """
    size = float(f"{size:.3g}")
    unit, name = next(each for each in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "bytes")) if max(size, 1) >= each[0])
    return f"{size / unit:g} {name}"


def option(keyword: str, value: object = None) -> str:
    """A setting as the user would type it: as a flag at the command line, and as a keyword in Python.

    >>> option("multi_label"), option("group", "none"), option("open_set", True)
    ('multi_label=', "group='none'", 'open_set=True')
    >>> with at_command_line():
    ...     option("multi_label"), option("group", "none"), option("open_set", True)
    ('--multi-label', '--group none', '--open-set')
    """
    if not names_flags():
        return f"{keyword}={'' if value is None else repr(value)}"
    if isinstance(value, list):
        return " ".join(option(keyword, each) for each in value)
    flag = "--" + keyword.replace("_", "-")
    return flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"


def names_flags() -> bool:
    return _at_command_line.get()


@contextmanager
def at_command_line(flags: bool = True) -> Iterator[None]:
    """Inside the block, messages name flags in place of keywords."""
    token = _at_command_line.set(flags)
    try:
        yield
    finally:
        _at_command_line.reset(token)


def listed(names: Iterable[str], most: int = 20) -> str:
    """Names for a message: on one line, and not too many or too long."""
    names = list(names)
    shown = [name if name.isprintable() and len(name) <= 60 else repr(name[:60]) for name in names[:most]]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")

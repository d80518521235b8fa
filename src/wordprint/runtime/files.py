"""Writing a file so that a failure, Ctrl-C or a full disk leaves the old one intact."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wordprint.errors import SettingError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or that would replace an input."""
    target = Path(path)
    if target.is_dir():
        raise SettingError(f"{path} is a folder. Name a file to write.")
    if not target.parent.is_dir():
        raise SettingError(f"{path}: the folder {target.parent} does not exist.")
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise SettingError(f"{path} is also an input, and would be overwritten. Name another file.")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only if the block ends well."""
    check_output(path)
    if Path(path).exists() and not Path(path).is_file():  # A device or a pipe cannot be replaced.
        yield Path(path)
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename is None or str(error.filename) == str(draft):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)

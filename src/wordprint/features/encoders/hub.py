"""Fetching an encoder's files from the Hugging Face hub or from its cache. Only file names are ever sent."""

import errno
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from wordprint.errors import SettingError, UnavailableError
from wordprint.features.encoders.catalogue import built_in
from wordprint.runtime import progress

Fetch = Callable[[Sequence[str]], dict[str, Path]]
"""Gives the paths of some of an encoder's files, by their names."""
Choose = Callable[[Collection[str], Fetch], list[str]]
"""Given the names of all of an encoder's files, and a way to read its settings, it names the files that are used."""

_TIMEOUT_SECONDS = 8

_downloading = Lock()


def from_cache(name: str, choose: Choose) -> dict[str, Path] | None:
    """The chosen files, or None unless every one of them is in the cache.

    Other tools share the hub's cache and fetch only what they need. So the choice is made from the hub's list of the
    encoder's files, which a download leaves in the cache, and never from the files that happen to be there.
    """
    from huggingface_hub import get_cached_repo_tree, try_to_load_from_cache
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    row = built_in(name)

    def fetch(files: Sequence[str]) -> dict[str, Path]:
        found = {file: try_to_load_from_cache(name, file, revision=row and row.revision) for file in files}
        if not all(isinstance(path, str) for path in found.values()):
            raise FileNotFoundError
        return {file: Path(path) for file, path in found.items()}

    try:
        return fetch(row.files if row else choose([file.path for file in get_cached_repo_tree(name)], fetch))
    except (CachedRepoTreeNotFoundError, FileNotFoundError):
        return None


@contextmanager
def _without_telemetry() -> Iterator[None]:
    """Inside the block the hub's client neither reports what runs it, nor uses hf-xet, which reports and keeps logs.

    The client reads its environment variables only once, and the caller may have imported it already.
    """
    from huggingface_hub import constants

    with _downloading:
        before = constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET
        constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_XET = True
        try:
            yield
        finally:
            constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET = before


def download(name: str, choose: Choose) -> dict[str, Path]:
    """The chosen files, downloaded into the cache after their size has been announced."""
    from huggingface_hub import HfApi
    from huggingface_hub.utils import disable_progress_bars

    row = built_in(name)
    revision = row.revision if row else None
    hub = HfApi(token=False if row else None)  # The built-in encoders are public, so the hub need not learn who asks.

    def fetch(files: Sequence[str]) -> dict[str, Path]:
        folder = Path(hub.snapshot_download(name, revision=revision, allow_patterns=list(files)))
        # When the connection is lost, the client returns whatever the cache has.
        if not all((folder / file).is_file() for file in files):
            raise FileNotFoundError
        return {file: folder / file for file in files}

    try:
        with _without_telemetry(), disable_progress_bars():
            # Asked once and briefly, since a download retries for minutes where there is no network.
            listed = hub.model_info(name, revision=revision, timeout=_TIMEOUT_SECONDS).siblings or ()
            files = list(row.files) if row else choose([file.rfilename for file in listed], fetch)
            if row:
                megabytes = row.megabytes
            else:
                sizes = hub.snapshot_download(name, allow_patterns=files, dry_run=True)
                megabytes = max(round(sum(file.file_size for file in sizes) / 1e6), 1)
            progress.announce(
                f"Downloading the sentence encoder {name} ({megabytes:,} MB), once. Your texts stay on this machine."
            )
            progress.advance("Downloading the encoder")
            return fetch(files)
    except SettingError:
        raise
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the system's.
        raise UnavailableError(
            f"The encoder {name} could not be downloaded: {_cause(error)}. If you have its files, name their folder."
        ) from error


def _cause(error: Exception) -> str:
    if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
        return "the hub has no such public model"
    if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS, errno.ENOSPC, errno.ENOTDIR):
        return f"the hub's cache, which HF_HOME moves, cannot be written ({error.strerror})"
    return "the hub cannot be reached"

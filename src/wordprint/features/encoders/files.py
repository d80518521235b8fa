"""Finding a sentence encoder's files, in a folder or on the Hugging Face hub. Only file names are ever sent."""

import errno
import json
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from wordprint.errors import SettingError, UnavailableError
from wordprint.features.encoders.session import open_session
from wordprint.runtime import progress

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
Pooling = Literal["mean", "cls", "max", "last"]

# The default is pinned, so that a model depends neither on the day of the download nor on what a cache holds.
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_FILES = ("onnx/model_quantized.onnx", "tokenizer.json", "tokenizer_config.json")

_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_SETTINGS = ("tokenizer.json", "tokenizer_config.json", "sentence_bert_config.json", "1_Pooling/config.json")
_POOLINGS: dict[str, Pooling] = {"cls": "cls", "mean": "mean", "max": "max", "lasttoken": "last"}
_MOST_TOKENS = 512
_PATIENCE = 8  # Seconds.

_downloading = Lock()


@dataclass(frozen=True)
class EncoderFiles:
    graph: Path
    tokenizer: Path
    pooling: Pooling
    max_tokens: int


def _on_hub(name: str) -> bool:
    """`owner/name`, unless a folder here is called `owner`: a mistyped folder must not become a request."""
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII)) and not Path(name).parent.exists()


def _needed(name: str, present: Container[str]) -> list[str]:
    """Of the files that an encoder has, those that are used. The graph is the first."""
    graph = next((file for file in _GRAPHS if file in present), None)
    if not graph or "tokenizer.json" not in present:
        raise SettingError(f"{name} is no ONNX encoder: it needs tokenizer.json, and model.onnx or onnx/model.onnx.")
    return [graph, *(file for file in _SETTINGS if file in present)]


def _in_folder(name: str, folder: Path) -> dict[str, Path]:
    present = [file for file in (*_GRAPHS, *_SETTINGS) if (folder / file).is_file()]
    return {file: folder / file for file in _needed(name, present)}


def _in_cache(name: str) -> dict[str, Path] | None:
    """None unless every needed file is there.

    Other tools share the hub's cache and fetch only what they need. So what is needed is read from the hub's list of
    the encoder's files, which a download leaves in the cache, and never from the files that happen to be there.
    """
    from huggingface_hub import get_cached_repo_tree, try_to_load_from_cache
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    revision = _DEFAULT_REVISION if name == DEFAULT_ENCODER else None
    try:
        needed = _needed(name, _DEFAULT_FILES if revision else [file.path for file in get_cached_repo_tree(name)])
    except CachedRepoTreeNotFoundError:
        return None
    found = {file: try_to_load_from_cache(name, file, revision=revision) for file in needed}
    if not all(isinstance(path, str) for path in found.values()):
        return None
    return {file: Path(path) for file, path in found.items()}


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


def _download(name: str) -> dict[str, Path]:
    from huggingface_hub import HfApi
    from huggingface_hub.utils import disable_progress_bars

    revision = _DEFAULT_REVISION if name == DEFAULT_ENCODER else None
    hub = HfApi(token=False if revision else None)  # The default is public, so the hub need not learn who asks.
    try:
        with _without_telemetry(), disable_progress_bars():
            # Asked once and briefly, since a download retries for minutes where there is no network.
            listed = hub.model_info(name, revision=revision, timeout=_PATIENCE).siblings or ()
            needed = _needed(name, _DEFAULT_FILES if revision else [file.rfilename for file in listed])
            progress.announce(f"Downloading the sentence encoder {name}, once. Your texts stay on this machine.")
            progress.advance("Downloading the encoder")
            folder = Path(hub.snapshot_download(name, revision=revision, allow_patterns=needed))
            # When the connection is lost, the client returns whatever the cache has.
            return {file: (folder / file).resolve(strict=True) for file in needed}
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


@cache
def _check_graph(path: Path, modified: int) -> None:
    """Once for each version of a file, since one training locates its encoder several times."""
    open_session(path.read_bytes(), str(path))


def _settings(files: dict[str, Path], file: str) -> dict[str, Any]:
    try:
        return dict(json.loads(files[file].read_bytes())) if file in files else {}
    except (ValueError, TypeError) as error:
        raise SettingError(f"{files[file]} is not a JSON object: {error}") from None


def _pooling(settings: dict[str, Any]) -> Pooling:
    marked = [key.removeprefix("pooling_mode_").split("_")[0] for key, value in settings.items() if value is True]
    return next((_POOLINGS[mode] for mode in (settings.get("pooling_mode"), *marked) if mode in _POOLINGS), "mean")


def locate(name: str) -> EncoderFiles:
    """Pooling and the length limit are the encoder's own, as sentence-transformers would read them."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        files = _in_folder(name, folder)
    elif name == DEFAULT_ENCODER or _on_hub(name):
        files = _in_cache(name) or _download(name)
    else:
        raise SettingError(f"{name}: no such folder. An encoder is a folder, or a name such as {DEFAULT_ENCODER}.")
    graph, tokenizer = next(iter(files.values())), files["tokenizer.json"]
    if name != DEFAULT_ENCODER:  # A graph that no model could carry is refused before any training.
        _check_graph(graph.resolve(), graph.stat().st_mtime_ns)
    limit = (
        _settings(files, "sentence_bert_config.json").get("max_seq_length")
        or (_settings(files, "tokenizer.json").get("truncation") or {}).get("max_length")
        or min(_settings(files, "tokenizer_config.json").get("model_max_length", _MOST_TOKENS), _MOST_TOKENS)
    )
    return EncoderFiles(graph, tokenizer, _pooling(_settings(files, "1_Pooling/config.json")), int(limit))

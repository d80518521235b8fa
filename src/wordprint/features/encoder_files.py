"""Finding a sentence encoder's files, in a folder or on the Hugging Face hub. Only file names are ever sent."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from wordprint.errors import SettingError, UnavailableError
from wordprint.runtime import progress

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
Pooling = Literal["mean", "cls", "max", "last"]

_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_POOLINGS: dict[str, Pooling] = {"cls": "cls", "mean": "mean", "max": "max", "lasttoken": "last"}
_MOST_TOKENS = 512
_PATIENCE = 8  # Seconds.

Finder = Callable[[str], Path | None]


@dataclass(frozen=True)
class EncoderFiles:
    graph: Path
    tokenizer: Path
    pooling: Pooling
    max_tokens: int


def _on_hub(name: str) -> bool:
    """`owner/name`, unless a folder here is called `owner`: a mistyped folder must not become a request."""
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII)) and not Path(name).parent.exists()


def _in_folder(folder: Path) -> Finder:
    return lambda file: folder / file if (folder / file).is_file() else None


def _downloaded(name: str) -> Finder:
    from huggingface_hub import try_to_load_from_cache

    return lambda file: Path(found) if isinstance(found := try_to_load_from_cache(name, file), str) else None


def _download(name: str) -> None:
    from huggingface_hub import HfApi, hf_hub_download
    from huggingface_hub.utils import disable_progress_bars

    try:
        # Asked once and briefly, since a download retries for minutes where there is no network.
        present = {file.rfilename for file in HfApi().model_info(name, timeout=_PATIENCE).siblings or ()}
        graph = next((file for file in _GRAPHS if file in present), None)
        if graph and "tokenizer.json" in present:
            progress.announce(f"Downloading the sentence encoder {name}, once. Your texts stay on this machine.")
            settings = ("tokenizer.json", "tokenizer_config.json", "sentence_bert_config.json", "1_Pooling/config.json")
            with disable_progress_bars():
                for file in (*settings, graph):  # The graph comes last, so that having it means having everything.
                    if file in present:
                        progress.advance("Downloading the encoder")
                        hf_hub_download(name, file)
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the system's.
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = "the hub has no such public model" if status in (401, 403, 404) else "the hub cannot be reached"
        raise UnavailableError(f"The encoder {name} could not be downloaded: {cause}.") from error


def _settings(find: Finder, file: str) -> dict[str, Any]:
    path = find(file)
    try:
        return dict(json.loads(path.read_bytes())) if path else {}
    except (ValueError, TypeError) as error:
        raise SettingError(f"{path} is not a JSON object: {error}") from None


def _pooling(settings: dict[str, Any]) -> Pooling:
    marked = [key.removeprefix("pooling_mode_").split("_")[0] for key, value in settings.items() if value is True]
    return next((_POOLINGS[mode] for mode in (settings.get("pooling_mode"), *marked) if mode in _POOLINGS), "mean")


def locate(name: str) -> EncoderFiles:
    """Pooling and the length limit are the encoder's own, as sentence-transformers would read them."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        find = _in_folder(folder)
    elif _on_hub(name):
        find = _downloaded(name)
        if not any(map(find, _GRAPHS)):
            _download(name)
    else:
        raise SettingError(f"{name}: no such folder. An encoder is a folder, or a name such as {DEFAULT_ENCODER}.")
    graph, tokenizer = next(filter(None, map(find, _GRAPHS)), None), find("tokenizer.json")
    if not graph or not tokenizer:
        raise SettingError(f"{name} is no ONNX encoder: it needs tokenizer.json, and model.onnx or onnx/model.onnx.")
    limit = (
        _settings(find, "sentence_bert_config.json").get("max_seq_length")
        or (_settings(find, "tokenizer.json").get("truncation") or {}).get("max_length")
        or min(_settings(find, "tokenizer_config.json").get("model_max_length", _MOST_TOKENS), _MOST_TOKENS)
    )
    return EncoderFiles(graph, tokenizer, _pooling(_settings(find, "1_Pooling/config.json")), int(limit))

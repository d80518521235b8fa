"""Finding a sentence encoder by its name, and choosing which of its files to use."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from wordprint.errors import SettingError
from wordprint.features.encoders import graph, hub
from wordprint.features.encoders.catalogue import MINILM_ONNX, built_in
from wordprint.features.encoders.conventions import ROOT_SETTINGS, Conventions, read_json
from wordprint.features.encoders.pooling import Dense, PoolingMode
from wordprint.features.encoders.runtime import open_session

DEFAULT_ENCODER = MINILM_ONNX.name

_WEIGHTS = "model.safetensors"
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_ONNX_TOKENS = 512  # An ONNX file does not say how many positions it has, and this is the usual number.


@dataclass(frozen=True, eq=False)
class EncoderFiles:
    """An encoder's files, and the settings that its publisher gave it."""

    name: str
    """The name that it was found by, with an alias spelt out."""
    weights: Path
    """A safetensors file if there is a `config`, and otherwise a whole ONNX file."""
    config: dict[str, Any] | None
    tokenizer: Path
    pooling: tuple[PoolingMode, ...]
    max_tokens: int
    prefix: str
    pools_prefix: bool
    lower: bool
    dense: tuple[Dense, ...]


def _choose(name: str, present: Collection[str], fetch: hub.Fetch) -> list[str]:
    """The files that are used. Only small settings files are fetched to decide, so a refusal comes quickly."""
    whole = next((file for file in _GRAPHS if file in present), None)
    buildable = _WEIGHTS in present and "config.json" in present
    if not (whole or buildable) or "tokenizer.json" not in present:
        raise SettingError(
            f"{name} is not an encoder that wordprint can read. It needs tokenizer.json, and either "
            f"{_WEIGHTS} with config.json, or model.onnx or onnx/model.onnx."
        )
    settings = [file for file in ROOT_SETTINGS if file in present] + ["config.json"] * buildable
    conventions = Conventions(name, fetch(settings) if settings else {})
    problem = graph.unsupported(conventions.settings("config.json"))
    if problem and not whole:
        raise SettingError(f"The encoder {name} cannot be used: {problem}. Export it to ONNX, as model.onnx.")
    pooling, *dense = conventions.module_files()
    if missing := [file for file in dense if file not in present]:
        conventions.refuse(f"it has no {missing[0]}, which a Dense layer needs")
    chosen = whole if whole and problem else _WEIGHTS
    return [chosen, "tokenizer.json", *settings, *[pooling] * (pooling in present), *dense]


def _is_hub_name(name: str) -> bool:
    """`owner/name`, unless a folder here is called `owner`: a mistyped folder must not become a request."""
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII)) and not Path(name).parent.exists()


def _in_folder(name: str, folder: Path) -> dict[str, Path]:
    def fetch(files: Sequence[str]) -> dict[str, Path]:
        return {file: folder / file for file in files}

    paths = (path for depth in ("*", "*/*") for path in folder.glob(depth) if path.is_file())
    return fetch(_choose(name, {path.relative_to(folder).as_posix() for path in paths}, fetch))


@cache
def _check_graph(path: Path, modified: int) -> None:
    """Once for each version of a file, since one training locates its encoder several times."""
    open_session(path.read_bytes(), str(path))


def _max_tokens(conventions: Conventions, config: dict[str, Any] | None) -> int:
    stated = conventions.settings("sentence_bert_config.json").get("max_seq_length")
    tokenizer_limit = conventions.settings("tokenizer_config.json").get("model_max_length") or float("inf")
    if config:
        return int(min(stated or tokenizer_limit, graph.most_tokens(config)))
    stated = stated or (conventions.settings("tokenizer.json").get("truncation") or {}).get("max_length")
    return int(stated or min(tokenizer_limit, _MOST_ONNX_TOKENS))


def locate(name: str) -> EncoderFiles:
    """Find an encoder, downloading it if need be, and refuse one that cannot be run as its publisher meant.

    Args:
        name: A folder, a built-in encoder's name or alias, or a name on the Hugging Face hub.
    """
    folder, row = Path(name).expanduser(), None
    if folder.is_dir():
        files = _in_folder(name, folder)
    elif (row := built_in(name)) or _is_hub_name(name):
        name = row.name if row else name
        files = hub.from_cache(name, partial(_choose, name)) or hub.download(name, partial(_choose, name))
    else:
        raise SettingError(
            f"{name}: no such folder. An encoder is a folder, multilingual, or a name such as intfloat/e5-small-v2."
        )
    conventions = Conventions(name, files)
    weights = next(files[file] for file in (_WEIGHTS, *_GRAPHS) if file in files)
    config = read_json(files["config.json"]) if _WEIGHTS in files else None
    if not config and not row:  # A graph that no model could carry is refused before any training.
        _check_graph(weights.resolve(), weights.stat().st_mtime_ns)
    return EncoderFiles(
        name,
        weights,
        config,
        files["tokenizer.json"],
        conventions.pooling(),
        _max_tokens(conventions, config),
        row.prefix if row else conventions.prefix(),
        conventions.pools_prefix(),
        conventions.lower(),
        conventions.dense(),
    )

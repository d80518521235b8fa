"""Reading an encoder's settings files as sentence-transformers does. What cannot be followed is refused by name."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NoReturn, get_args

import numpy as np

from wordprint.errors import SettingError
from wordprint.features.encoders.pooling import Activation, Dense, PoolingMode

ROOT_SETTINGS = (
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "tokenizer_config.json",
)

# The older form of a Pooling module's config has a flag for each mode. Several modes are joined in this order.
_POOLING_FLAGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "last",
}
_POOLED = "sentence_embedding"
# The E5 family's files do not hold its prefix. Only its model cards give it.
_E5_NAME = re.compile(r"\be5-(small|base|large)(?!-instruct)[^/]*(/snapshots/\w+)?/?$", re.IGNORECASE)
_E5_PREFIX = "query: "


def read_json(path: Path | None, kind: type = dict) -> Any:
    """The file's object or list, which is empty if there is no file."""
    try:
        found = json.loads(path.read_bytes()) if path else kind()
    except ValueError as error:
        raise SettingError(f"{path} is not JSON: {error}") from None
    if not isinstance(found, kind):
        raise SettingError(f"{path} is not a JSON {'object' if kind is dict else 'list'}.")
    return found


def read_weights(path: Path) -> dict[str, np.ndarray]:
    """The arrays of a safetensors file, by name."""
    import onnx  # noqa: F401  It teaches NumPy the type bfloat16, in which some weights are published.
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        return load_file(path)
    except (SafetensorError, TypeError) as error:
        raise SettingError(f"{path} cannot be read as safetensors ({error}). Fetch the file again.") from None


@dataclass(frozen=True)
class Conventions:
    """The settings of one encoder."""

    name: str
    files: Mapping[str, Path]

    def refuse(self, what: str) -> NoReturn:
        raise SettingError(f"The encoder {self.name} cannot be used: {what}. Choose another encoder.")

    def settings(self, file: str) -> dict[str, Any]:
        return read_json(self.files.get(file))

    def modules(self) -> list[tuple[str, PurePosixPath]]:
        """The kind and the folder of each module after the transformer. The first is always the pooling."""
        listed = read_json(self.files.get("modules.json"), list)
        if not all(isinstance(it, dict) and isinstance(it.get("path"), str) and "type" in it for it in listed):
            self.refuse("its modules.json does not give each module's type and path")
        modules: list[tuple[str, PurePosixPath]] = []
        for module in listed:
            origin, kind = str(module["type"]), str(module["type"]).rpartition(".")[2]
            allowed = [("Transformer",), ("Pooling",), ("Dense", "Normalize", "Dropout")][min(len(modules), 2)]
            if kind not in allowed or not origin.startswith("sentence_transformers."):
                self.refuse(f"its modules.json has {origin} where wordprint can run only {', '.join(allowed)}")
            if kind == "Transformer" and module["path"] not in ("", "."):
                self.refuse(f"its transformer is in the subfolder {module['path']}")
            modules.append((kind, PurePosixPath(module["path"])))
        return modules[1:] or [("Pooling", PurePosixPath("1_Pooling"))]

    def module_files(self) -> list[str]:
        """The files that the modules read. Only the first, the pooling's, may be absent."""
        needs = {"Pooling": ["config.json"], "Dense": ["config.json", "model.safetensors"]}
        return [str(folder / file) for kind, folder in self.modules() for file in needs.get(kind, [])]

    def pooling(self) -> tuple[PoolingMode, ...]:
        """The modes, whose vectors are put side by side."""
        settings = self.settings(self.module_files()[0])
        flagged = [mode for flag, mode in _POOLING_FLAGS.items() if settings.get(f"pooling_mode_{flag}")]
        named = settings.get("pooling_mode") or flagged or "mean"
        modes: list[Any] = [{"lasttoken": "last"}.get(it, it) for it in np.atleast_1d(named).tolist()]
        if unknown := [mode for mode in modes if mode not in get_args(PoolingMode)]:
            self.refuse(f"wordprint does not know its pooling mode, {unknown[0]}")
        return tuple(modes)

    def pools_prefix(self) -> bool:
        return bool(self.settings(self.module_files()[0]).get("include_prompt", True))

    def lower(self) -> bool:
        return bool(self.settings("sentence_bert_config.json").get("do_lower_case"))

    def prefix(self) -> str:
        """The default prompt or, failing that, the one for classification."""
        settings = self.settings("config_sentence_transformers.json")
        prompts = {name.lower(): prompt for name, prompt in (settings.get("prompts") or {}).items()}
        prompt = prompts.get((settings.get("default_prompt_name") or "classification").lower())
        return prompt or (_E5_PREFIX if _E5_NAME.search(self.name) else "")

    def dense(self) -> tuple[Dense, ...]:
        """The layers after the pooling. A Normalize at the end needs none, since every embedding gets length 1."""
        if self.settings("config_sentence_transformers.json").get("truncate_dim"):
            self.refuse("it sets truncate_dim")
        layers, normalized = [], False
        for kind, folder in self.modules():
            if kind == "Dense":
                layers.append(self._dense(folder, normalized))
            normalized = kind == "Normalize" or (normalized and kind == "Dropout")
        return tuple(layers)

    def _dense(self, folder: PurePosixPath, normalized: bool) -> Dense:
        settings = self.settings(str(folder / "config.json"))
        for key, usual in {"use_residual": False, "module_input_name": _POOLED, "module_output_name": _POOLED}.items():
            if (settings.get(key) or usual) != usual:
                self.refuse(f"its layer {folder} sets {key}")
        function = str(settings.get("activation_function", "Tanh"))
        activation: Any = function.rpartition(".")[2].lower()
        if activation not in get_args(Activation):
            self.refuse(f"its layer {folder} has the activation {function}")
        arrays = read_weights(self.files[str(folder / "model.safetensors")])
        if "linear.weight" not in arrays:
            self.refuse(f"its layer {folder} has no linear.weight")
        weight = arrays["linear.weight"].astype(np.float32)
        return Dense(
            weight, arrays.get("linear.bias", np.zeros(len(weight))).astype(np.float32), activation, normalized
        )

"""Opening an ONNX graph and a tokenizer. Only this module imports onnxruntime, so that its telemetry is always off."""

import os
from collections.abc import Callable
from typing import Any

from wordprint.errors import SettingError

Tokenize = Callable[[str], list[int]]


def _has_vnni() -> bool:
    from llvmlite.binding import get_host_cpu_features

    try:
        features = get_host_cpu_features()
    except RuntimeError:  # LLVM cannot tell on some systems.
        return False
    return bool(features.get("avx512vnni") or features.get("avxvnni"))


def open_session(graph: bytes, name: str = "The encoder") -> Any:
    """An `onnxruntime.InferenceSession` that runs on one thread and reads no file."""
    # onnxruntime starts its telemetry as it is imported, and only this variable stops that.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # On Windows the events go through the system, and this stops them.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # On x86 CPUs without VNNI, products with signed 8-bit weights overflow, and this makes the weights unsigned. With
    # VNNI it would give the same numbers, but a third more slowly.
    if not _has_vnni():
        options.add_session_config_entry("session.x64quantprecision", "1")
    # A model carries only the graph's own file. Weights that the graph keeps in other files would be looked for in
    # the current folder, and the model would then open there and nowhere else.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    try:
        return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise SettingError(
            f"{name} cannot be loaded. It must be one whole ONNX file. If it has external data, join the files with "
            f"onnx.save(onnx.load(path), path). onnxruntime says: {error}"
        ) from error


def open_tokenizer(definition: bytes, max_tokens: int) -> Tokenize:
    """A function from a text to its token ids, special tokens included and with no padding.

    Args:
        definition: The contents of a `tokenizer.json`.
        max_tokens: The most ids to give. The end of a longer text is dropped.
    """
    import tokenizers

    try:
        tokenizer: Any = tokenizers.Tokenizer.from_str(definition.decode())
    except Exception as error:  # The library's errors have no narrower base.
        raise SettingError(f"The encoder's tokenizer.json cannot be loaded. {error}") from error
    if tokenizers.__version__.startswith("0."):
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
    else:
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_tokens)
        tokenizer = tokenizer.compile()
    return lambda text: tokenizer.encode(text).ids

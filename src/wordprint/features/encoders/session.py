"""Opening an ONNX graph. This is the only module that imports onnxruntime, so that its telemetry is always off."""

import os
from typing import Any

from wordprint.errors import SettingError


def open_session(graph: bytes, name: str = "The encoder") -> Any:
    """An `onnxruntime.InferenceSession` that runs on one thread and reads no file."""
    # onnxruntime starts its telemetry as it is imported, and only this variable stops that.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # On Windows the events go through the system, and this stops them.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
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

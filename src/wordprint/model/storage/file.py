"""The model file: safetensors arrays, with the model's structure as JSON in one of them. Nothing in it is run."""

import json
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save as serialize

from wordprint.errors import ModelFileError
from wordprint.model.storage import codec
from wordprint.model.storage.migrations import FORMAT, migrate
from wordprint.model.storage.schema import RECORDS
from wordprint.runtime.files import PathLike
from wordprint.text import buffers

if TYPE_CHECKING:
    from wordprint.model.model import Model

_MARK = "wordprint"
_STRUCTURE = "model.json"
_OPENING = b'{"__metadata__":{"wordprint"'


def _checksum(arrays: codec.Arrays) -> int:
    total = 0
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(f"{name}{array.dtype.name}{array.shape}".encode(), total)
        total = zlib.crc32(array.reshape(-1).view(np.uint8).data, total)
    return total


def to_bytes(model: "Model") -> bytes:
    """The contents of the model's file. Equal models give equal bytes."""
    arrays: codec.Arrays = {}
    structure = json.dumps(codec.dump(model, arrays), separators=(",", ":"), allow_nan=False)
    arrays[_STRUCTURE] = np.frombuffer(structure.encode(), np.uint8)
    # One key, because safetensors writes several in no fixed order.
    return serialize(arrays, {_MARK: json.dumps({"format": FORMAT, "crc32": _checksum(arrays)})})


def load(path: PathLike) -> "Model":
    """Open a model that `Model.save` or `wordprint train` wrote, in this or any earlier release.

    Args:
        path: The model file.

    Raises:
        ModelFileError: The file is missing, is not a model, is damaged, or needs a newer wordprint.
    """
    if not Path(path).is_file():
        problem = "is a folder, not a model" if Path(path).is_dir() else "does not exist"
        raise ModelFileError(f"{path} {problem}. Make a model with: wordprint train DATA")
    with Path(path).open("rb") as file:
        if file.read(8 + len(_OPENING))[8:] != _OPENING:
            raise ModelFileError(f"{path} is not a wordprint model. In a command, the model comes before the data.")
    try:
        with safe_open(path, "numpy") as stored:
            header = json.loads(stored.metadata()[_MARK])
            if header["format"] > FORMAT:
                raise ModelFileError(
                    f"{path} has format {header['format']}, and this wordprint reads up to {FORMAT}. Upgrade wordprint."
                )
            arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        if _checksum(arrays) != header["crc32"]:
            raise ValueError("wrong checksum")
        structure = json.loads(arrays[_STRUCTURE].tobytes())
        migrate(structure, arrays, header["format"])
        model: Model = codec.load(RECORDS["model"].cls, structure, arrays=arrays)
        # Parts check each other's sizes as a text passes through them. This also leaves the model ready to answer.
        logits = model.ensemble.assess(buffers.from_strings(["a"])).logits
        if logits.shape[1:] != (len(model.labels),) or model.decision.thresholds.shape != logits.shape[1:]:
            raise ValueError("wrong number of labels")
    except ModelFileError:
        raise
    except codec.SchemaError as error:  # The checksum held, so the file is as its writer meant it to be.
        raise ModelFileError(
            f"{path} holds something that this wordprint does not know ({error.args[0].rstrip('.')}). "
            "Upgrade wordprint."
        ) from error
    except (SafetensorError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise ModelFileError(f"{path} is damaged or incomplete. Copy it again, or train again.") from error
    return model

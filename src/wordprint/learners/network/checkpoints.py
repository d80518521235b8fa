"""Keeping a fit's state on disk, in a file that is named for everything the fit depends on."""

import hashlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.matrix import Sparse, by_blocks
from wordprint.runtime.files import replacing

State = dict[str, np.ndarray]


def _digest(*arrays: np.ndarray) -> bytes:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def checkpoint_path(folder: str, settings: object, x: Sparse, examples: Examples, held: np.ndarray) -> Path:
    """Each fold gets its own, and a change to the data, the seed or a setting never finds a stale one."""
    digest = hashlib.sha256(repr((settings, x.shape, examples.seed, examples.targets.labels)).encode())
    for part in (
        _digest(examples.weights, examples.targets.values, held),
        *by_blocks(lambda it: _digest(*it.arrays), x),
    ):
        digest.update(part)
    path = Path(folder).expanduser()
    if path.exists() and not path.is_dir():
        raise SettingError(f"checkpoints: {folder} is a file. Name a folder.")
    path.mkdir(parents=True, exist_ok=True)
    return path / f"network-{digest.hexdigest()[:24]}.npz"


def save(path: Path, state: State) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **state)


def restore(path: Path, fresh: State) -> State:
    """`fresh` if there is no sound checkpoint: starting again gives the same weights, only later."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            state = {name: stored[name] for name in fresh}
    except (FileNotFoundError, BadZipFile, EOFError, KeyError, ValueError):
        return fresh
    same = all((state[name].shape, state[name].dtype) == (array.shape, array.dtype) for name, array in fresh.items())
    return state if same else fresh

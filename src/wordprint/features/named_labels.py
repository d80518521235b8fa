"""Finding the labels that a recipe names among those of the data."""

from wordprint.corpus.labels import fold_label
from wordprint.errors import SettingError
from wordprint.runtime.wording import listed


def label_number(name: str, labels: tuple[str, ...], setting: str) -> int:
    """Case and surrounding space do not matter, as when labels are read."""
    for number, label in enumerate(labels):
        if fold_label(label) == fold_label(name):
            return number
    raise SettingError(f"{setting} in the recipe names the label {name!r}, but the data has {listed(labels)}.")

"""A figure as an SVG, PNG or PDF file, or as SVG to put in a page. The same figure always gives the same bytes."""

import io
import threading
import warnings
from pathlib import Path
from typing import IO, TYPE_CHECKING

from wordprint.errors import SettingError
from wordprint.runtime import progress
from wordprint.runtime.files import PathLike, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURES = (".svg", ".png", ".pdf")
_UNDATED = {
    "svg": ("Date", "Creator", "Format", "Type"),
    "png": ("Software",),
    "pdf": ("CreationDate", "Creator", "Producer"),
}
"""The metadata that is left out of each format, since it would change with the day or the library's version."""
_DOTS_AN_INCH, _MOST_DOTS = 150, 30_000
_drawing = threading.Lock()  # Matplotlib's settings and the warning filters belong to the whole process.


def check_picture(path: PathLike) -> None:
    if Path(path).suffix.lower() not in PICTURES:
        raise SettingError(f"{path}: a picture's name must end in .svg, .png or .pdf.")


def save(figure: "Figure", path: PathLike) -> None:
    """In the format that the extension names."""
    check_picture(path)
    kind = Path(path).suffix.lower()[1:]
    with replacing(path) as draft, draft.open("wb") as file:
        complete = _draw(figure, file, kind)
    if kind != "svg" and not complete:
        progress.announce(f"{path}: no installed font has some of its characters. Save it as SVG, or add a Noto font.")


def inline_svg(figure: "Figure") -> str:
    """An `<svg>` element, with all text escaped."""
    _draw(figure, held := io.BytesIO(), "svg")
    document = held.getvalue().decode()
    return document[document.index("<svg") :]


def _draw(figure: "Figure", file: IO[bytes], kind: str) -> bool:
    """Whether the fonts had every character. In SVG text stays text, so the viewer's fonts can make up for them."""
    from matplotlib import rc_context

    metadata = dict.fromkeys(_UNDATED[kind])
    dots = min(_DOTS_AN_INCH, _MOST_DOTS / max(figure.get_size_inches()))
    with (
        _drawing,
        # Type 42 is TrueType, which publishers ask for in place of the default Type 3.
        rc_context({"svg.fonttype": "none", "svg.hashsalt": "wordprint", "pdf.fonttype": 42}),
        warnings.catch_warnings(record=True) as said,
    ):
        warnings.simplefilter("always")
        figure.savefig(file, format=kind, dpi=dots, metadata=metadata, bbox_inches="tight", facecolor="white")
    return not any("missing from" in str(warning.message) for warning in said)

from xml.etree import ElementTree

import pytest
from pypdf import PdfReader

from wordprint import attribute, map_texts, read
from wordprint.errors import SettingError
from wordprint.report.plots import marks, plane, trees
from wordprint.report.plots.output import inline_svg, save
from wordprint.report.plots.rolling import rolling

from ..style.authors import known, text

IDS = ["$a$ and $\\b$", "<script>", "红楼梦.txt", "bell\x07"]
LABELS = ["_cost $1 $2", "_cost $1 $2", "曹雪芹", ""]
MAPPED = map_texts(read({"id": IDS, "label": LABELS, "text": [text(author, 0) for author in range(4)]}))


def written(figure):
    return {element.text for element in ElementTree.fromstring(inline_svg(figure)).iter() if element.text}


@pytest.mark.parametrize("draw", [trees.dendrogram, trees.consensus_tree, plane.pca, plane.mds])
def test_names_are_written_as_typed(draw):
    assert {"$a$ and $\\b$", "<script>", "红楼梦", "bell", "_cost $1 $2", "曹雪芹"} <= written(draw(MAPPED))


def test_a_hundred_texts_are_all_named_and_no_names_overlap():
    mapped = map_texts([text(author % 10, author, 100) for author in range(100)], words=50)
    for draw in trees.dendrogram, plane.pca:
        figure = draw(mapped)
        figure.draw_without_rendering()
        boxes = [name.get_window_extent().padded(-0.5) for name in figure.axes[0].texts]
        assert len(boxes) == 100 and all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize("draw", [trees.dendrogram, plane.pca])
def test_long_names_stay_different(draw):
    ids = [f"The collected letters of the family, volume {number}, as they were printed in 1850" for number in "123"]
    mapped = map_texts(read({"id": [*ids, "a.txt", "a.md"], "text": [text(author, 0, 50) for author in range(5)]}))
    assert len({name.get_text() for name in draw(mapped).axes[0].texts}) == 5


def test_thirty_labels_differ_without_colour():
    styles = {label: style for label, style in marks.marks(map(str, range(30))).items() if label}
    assert len({(style["marker"], style["fillstyle"]) for style in styles.values()}) == 30


def test_rolling_shows_each_hand():
    asked = [text(0, 9, 900) + " " + text(1, 9, 900)]
    figure = rolling(attribute(known(), asked, rolling=True, open_set=True, method="cosine"))
    assert {"Ann", "Ben", "Cy", "(none of these)"} <= written(figure)
    with pytest.raises(SettingError, match="no windows"):
        rolling(attribute(known(), ["ba"], rolling=True, method="cosine"))


def test_files_are_repeatable_and_of_the_named_format(tmp_path):
    for name in "a.svg", "b.svg", "c.PNG", "a.pdf", "b.pdf":
        save(trees.dendrogram(MAPPED), tmp_path / name)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert (tmp_path / "c.PNG").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()
    assert "<script>" in PdfReader(tmp_path / "a.pdf").pages[0].extract_text()
    with pytest.raises(SettingError, match="svg"):
        save(plane.pca(MAPPED), tmp_path / "d.gif")

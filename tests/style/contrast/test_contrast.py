import pytest

from wordprint import contrast, read
from wordprint.errors import DataError, SettingError

ANN = ["“Upon the hill", "upon the rare", "upon upon rare", "while the hill"]
BEN = ["while the hill", "upon the while", "while the sea", "on the sea"]
CORPUS = read(ANN + BEN, ["Ann"] * 4 + ["Ben"] * 4)


def test_both_zetas_count_segments_not_uses():
    (comparison,) = contrast(CORPUS, segment=3).comparisons
    assert (comparison.target, comparison.against, comparison.segments) == ("Ann", ("Ben",), (4, 4))
    assert [(x.word, x.craig, x.eder) for x in comparison.preferred[:2]] == [("rare", 0.5, 1), ("upon", 0.5, 0.5)]
    assert [(x.word, x.target, x.against) for x in comparison.avoided[:2]] == [("sea", 0, 0.5), ("while", 0.25, 0.75)]


def test_examples_come_from_the_side_that_uses_the_word_and_stay_within_their_text():
    (comparison,) = contrast(CORPUS, segment=3, examples=5).comparisons
    assert [(x.id, x.before, x.word, x.after) for x in comparison.preferred[1].examples][:2] == [
        ("1", '"', "Upon", " the hill"),
        ("2", "", "upon", " the rare"),
    ]
    assert {example.label for marker in comparison.avoided for example in marker.examples} == {"Ben"}


def test_several_labels_each_against_the_rest_or_as_asked():
    corpus = read(ANN + BEN + ["so so so"] * 2 + ["one"], [*CORPUS.labels, "Cy", "Cy", "Di"])
    result = contrast(corpus, segment=3)
    assert [each.target for each in result.comparisons] == ["Ann", "Ben", "Cy"] and "Di" in result.notes[-1]
    (one,) = contrast(corpus, segment=3, target="cy", against="Ann", top=1).comparisons
    assert (one.segments, [marker.word for marker in one.preferred]) == ((2, 4), ["so"])


@pytest.mark.parametrize(
    ("corpus", "settings", "message"),
    [
        (CORPUS, {}, "too little text"),
        (CORPUS, {"target": "Zed"}, "labels are Ann, Ben"),
        (CORPUS, {"against": "Ann"}, "needs target="),
        (read(ANN, ["Ann"] * 4), {}, "two labels"),
        (read(ANN), {}, "label="),
    ],
)
def test_refusals(corpus, settings, message):
    with pytest.raises((DataError, SettingError), match=message):
        contrast(corpus, **settings)

import numpy as np
import pytest

from wordprint import attribute, contrast, map_texts, read
from wordprint.errors import DataError, SettingError

from .authors import SYLLABLES, known, text

CORPUS = known()


def counted(sample, **controls):
    """The words of a text that a map counts."""
    mapped = map_texts([sample, "zz yy"], **controls)
    return {word for word, share in zip(mapped.words, mapped.frequencies[0], strict=True) if share}


def test_a_word_list_keeps_its_order_and_the_percentages_of_all_words(tmp_path):
    (tmp_path / "list.txt").write_text("# From stylo\nTu\nba\n# de\nnowhere\nki\n", "utf-16")
    plain, mapped = map_texts(CORPUS), map_texts(CORPUS, word_list=tmp_path / "list.txt")
    assert mapped.words == ("tu", "ba", "ki") and any("lack 1: nowhere" in note for note in mapped.notes)
    assert (mapped.frequencies == plain.frequencies[:, [plain.words.index(word) for word in mapped.words]]).all()
    assert mapped.record.inputs[-1].role == "word list"
    assert map_texts(CORPUS, word_list=["tu", "ba", "ki"], words=2).words == ("tu", "ba")


def test_stop_words_give_way_to_the_next_words():
    plain = map_texts(CORPUS, words=22)
    mapped = map_texts(CORPUS, words=20, stop_words=plain.words[:2])
    assert mapped.words == plain.words[2:] and (mapped.frequencies == plain.frequencies[:, 2:]).all()


def test_runs_of_characters_lose_stop_words_and_punctuation():
    assert counted("ab, cd! ab", chars=2, stop_words=["cd"], no_punctuation=True) == {" a", "ab", "b "}


def test_lemmas_apply_to_the_texts_and_to_the_lists():
    assert counted("Mice were here, and a mouse is", lemmas="en", word_list=["was", "mice"]) == {"be", "mouse"}
    assert counted("Mice were, a mouse is", lemmas="en", stop_words=["be"]) == {"a", "mouse"}


@pytest.mark.parametrize(
    "sample",
    [
        '"No," one said, "no\nno." Two.',
        '"\'No no," one said. Two.',
        '"No no.\n\n"No," one said two.',
        "One said--\"No, 'no!' no--\" two.",
        "'No, no' no,' one said, 'no no'no.' Two.",
        "'No no.\n\n'No!' one said two.",
        "‘No no’no,’ one said. “No ‘no’.” Two.",
        "One 'said two' two's two'.",
        "„No“, one said. »No«, two.",
        "One said : « No, no ! » Two.",
        "One said:\n\n– No,\nno.\n\n— No.\n\nTwo\n--two.",
        "– No – one said. – No.\n—No —two—. No.",
        "One said.\n— No.\n- No\nTwo.",
    ],
)
def test_dialogue_goes_and_narration_stays(sample):
    assert counted(sample, no_dialogue=True) - {"s"} == {"one", "said", "two"}


@pytest.mark.parametrize("method", ["ensemble", "delta"])
def test_attribution_ignores_what_the_controls_leave_out(method):
    asked = [text(0, 9, 500) + ' "' + text(1, 9, 1500) + '"', text(0, 9, 500)]
    plain = attribute(CORPUS, asked, method=method)
    spoken, bare = attribute(CORPUS, asked, method=method, no_dialogue=True).findings
    assert plain.findings[0].ranking[0].label == "Ben" and spoken.ranking[0].label == "Ann" and spoken.words == 500
    assert spoken.ranking[0].score == pytest.approx(bare.ranking[0].score)

    # The second text differs from the first only in punctuation and in words that are not listed.
    asked = [asked[1], asked[1].replace(",", "!").replace(" tu ", " to ")]
    case = attribute(CORPUS, asked, method=method, word_list=SYLLABLES[:30])
    first, second = case.findings
    assert first.ranking[0].label == "Ann" and first.ranking[0].score == pytest.approx(second.ranking[0].score)
    assert {word for each in first.deciding for word in each.word.split()} <= set(SYLLABLES[:30])
    assert [each.works for each in case.candidates] == [3, 3, 3]


def test_a_contrast_counts_lemmas_and_quotes_the_words_as_written():
    corpus = read(["The mice ran to her. " * 40, "The cat sat by him. " * 40], ["a", "b"])
    found = contrast(corpus, lemmas="en", stop_words=["her", "to"]).comparisons[0]
    assert {each.word: each.examples[0].word for each in found.preferred} == {"mouse": "mice", "run": "ran"}
    listed = contrast(corpus, word_list=["cat", "ran"]).table().to_pydict()
    assert (listed["word"], listed["example_label"], listed["example_id"]) == (["ran", "cat"], ["a", "b"], ["1", "2"])


def test_the_range_of_a_consensus():
    assert map_texts(CORPUS, consensus_words="10:50:20").consensus_words == (10, 30, 50)
    assert map_texts(CORPUS, consensus_words=np.array([40, 20])).consensus_words == (20, 40)
    assert map_texts(CORPUS, word_list=SYLLABLES[:50]).consensus_words == tuple(range(5, 51, 5))


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"word_list": "nowhere.txt"}, "no such file"),
        ({"stop_words": []}, "no words"),
        ({"word_list": ["ba", "de"], "stop_words": ["de"]}, "from 2 to"),
        ({"word_list": ["ba", "de"], "chars": 3}, "Keep one"),
        ({"word_list": ["nowhere", "never"]}, "Fewer than two words"),
        ({"lemmas": "xx"}, "no lemmas"),
        ({"lemmas": True}, "language"),
        ({"consensus_words": "500:100"}, "100:1000:100"),
        ({"consensus_words": "5000:6000"}, "lower"),
    ],
)
def test_refusals(controls, message):
    with pytest.raises((DataError, SettingError), match=message):
        map_texts(CORPUS, **controls)

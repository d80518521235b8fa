import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint import Corpus, read
from wordprint.errors import SettingError


def corpus(texts, **columns):
    ids = [f"t{row}" for row in range(len(texts))]
    return Corpus(pa.table({"text": pa.array(texts, pa.large_string()), "id": ids, **columns}))


def pieces(text, unit):
    return read([text], unit=unit).texts


@pytest.mark.parametrize(("given", "unit"), [(None, None), (" Sentences", "sentence"), (500, "500"), ("050", "50")])
def test_units_are_normalised(given, unit):
    assert read(["One."], unit=given).origin.unit == unit


@pytest.mark.parametrize("unit", ["chapter", "", 0, -5, "2.5", "9" * 5000, True])
def test_other_units_are_refused(unit):
    with pytest.raises(SettingError, match="paragraph, sentence or a number of words"):
        read(["One."], unit=unit)


@pytest.mark.parametrize(
    "sentences",
    [
        ['"Who?" he said.', '"It is late.', 'Go home, Mr. H. G. Smith."', "I can't.", '"Go!"--and he went.'],
        ["“Who?” he said.", "“It is late.", "Go home, Mr. H. G. Smith.”", "I can’t.", "“Go!”—and he went."],
        ["‘Who?’ he said.", "‘It is _late_.", "_Go_ home, Mr. H. G. Smith.’", "I can’t.", "‘Go!’ – and he went."],
        ["Well... I wonder....", "Well… I wonder….", "Well . . . I wonder. . . .", "Done."],
        ["« Bonjour. »", "Il sourit.", "« Quoi ? »", "— Rien."],
        ["i went home.", "it was late.", "so what?", "ok"],
        ["यह एक है।", "वह दो है।"],
    ],
)
def test_sentences_end_in_the_same_places_in_any_typography(sentences):
    assert pieces(" ".join(sentences), "sentence") == sentences


def test_chinese_sentences_keep_their_quotation_marks():
    assert pieces("他说：“你好。”“再见！”她走了。", "sentence") == ["他说：“你好。”", "“再见！”", "她走了。"]


def test_a_sentence_runs_over_a_line_break_but_not_over_a_blank_line():
    assert pieces("A Title\r\n\r\nIt was a long\r\nroad. We went.", "sentence") == [
        "A Title",
        "It was a long road.",
        "We went.",
    ]


def test_a_novel_in_one_paragraph_loses_no_boundary():
    sentences = [f"Then Dr. Gray counted {number} sheep." for number in range(2000)]
    assert pieces(" ".join(sentences), "sentence") == sentences


def test_paragraphs_are_parted_by_blank_lines_or_stand_one_to_a_line():
    stanza = "The tide is out.\nThe boats lie down."
    assert pieces(f"{stanza}\n \n\n{stanza}", "paragraph") == [stanza, stanza]
    assert pieces("One thing.\nAnother thing.", "paragraph") == ["One thing.", "Another thing."]
    long = "It went on and on. " * 12 + "It stopped."
    assert pieces(f"Chapter 1\n\n{long}\n{long}", "paragraph") == ["Chapter 1", long, long]


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("a b c d e f g h i", 4, ["a b c d", "e f g h i"]),
        ("a b c d e f", 4, ["a b c d", "e f"]),
        ("a b", 100, ["a b"]),
        ('It\'s well-known. "Yes -- no" maybe—not', 2, ["It's well-known.", '"Yes -- no"', "maybe—not"]),
        ("我们今天。去了北京", 4, ["我们今天。", "去了北京"]),
        ("वह किताब पढ़ती है", 2, ["वह किताब", "पढ़ती है"]),
        ("ที่นี่มีน้ำที่นี่มีน้ำ", 1, ["ที่นี่มีน้ำ", "ที่นี่มีน้ำ"]),
    ],
)
def test_runs_of_words(text, words, expected):
    assert pieces(text, str(words)) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.text("Ab 中。ก่.?!\"'“”«»—-_…\n\r\t😀", max_size=40), st.sampled_from(["post", "paragraph", "sentence", "1", "3"])
)
def test_no_character_is_lost_or_repeated(text, unit):
    found = pieces(text, unit)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(found) or found == [""]


def test_pieces_keep_their_row_and_its_group():
    batch = corpus(["One. Two.", "", "Three."], label=["a", "b", "c"], group=[None, None, "g"])
    result = read(batch, unit="sentence")
    assert result.table.to_pydict() == {
        "text": ["One.", "Two.", "", "Three."],
        "id": ["t0#1", "t0#2", "t1#1", "t2#1"],
        "label": ["a", "a", "b", "c"],
        "group": ["document 0", "document 0", "document 1", "g"],
        "document": [0, 0, 1, 2],
    }
    assert result.origin.unit == "sentence"


def test_cutting_again_keeps_the_first_documents():
    twice = read(read(["One. Two.\n\nThree.", "Four."], unit="paragraph"), unit="sentence")
    assert twice.table["document"].to_pylist() == [0, 0, 0, 1]
    assert len(set(twice.groups)) == 2


def test_an_empty_batch_has_the_same_schema():
    full = corpus(["One."])
    assert read(Corpus(full.table.slice(0, 0)), unit=5).table.schema == read(full, unit=5).table.schema

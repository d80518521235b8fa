import hashlib
import textwrap

import numpy as np
import pytest

from wordprint import read
from wordprint.errors import DataError, SettingError
from wordprint.runtime import threads
from wordprint.style.attribution import attribute, error_rate
from wordprint.style.distances import DISTANCES

from ..authors import NAMES, known, save, save_known, text

KNOWN = known()
QUESTIONED = [text(author, 9) for author in range(3)]


@pytest.mark.parametrize("method", ["ensemble", *DISTANCES])
def test_every_method_finds_the_authors_and_tests_itself(method):
    result = attribute(KNOWN, QUESTIONED, method=method, **({} if method == "ensemble" else {"words": 50}))
    assert result.labels == ["Ann", "Ben", "Cy"]
    for finding in result.findings:
        assert sum(each.probability for each in finding.ranking) + finding.none == pytest.approx(1)
        assert 0.5 < finding.confidence < 1
        assert (finding.error.words, finding.error.works, finding.error.wrong) == (500, 9, 0)
        assert finding.error.interval[1] > 0.2 and finding.deciding[0].weight > 0
    assert np.isfinite([each.score for finding in result.findings for each in finding.ranking]).all()


@pytest.mark.parametrize("settings", [{}, {"open_set": False}, {"method": "delta"}])
def test_an_answer_depends_on_neither_the_other_questioned_texts_nor_the_threads(settings):
    together = attribute(KNOWN, [text(4, 0, 2100), QUESTIONED[1]], **settings).findings[1]
    with threads.limit(1):
        (alone,) = attribute(KNOWN, QUESTIONED[1:2], **settings).findings
    assert (alone.label, alone.confidence) == (together.label, pytest.approx(together.confidence, abs=1e-5))


def test_style_outweighs_a_borrowed_subject():
    asked = [text(0, 9, subject=100), text(1, 9, subject=200)]
    assert attribute(KNOWN, asked, open_set=False).labels == ["Ann", "Ben"]


def test_names_are_no_evidence():
    cast = [each.replace(" , ", f" {label}opolis , ") for each, label in zip(KNOWN.texts, KNOWN.labels, strict=True)]
    asked = [QUESTIONED[0].replace(" , ", f" {name}opolis , ") for name in ("Ann", "Ben")]
    with_own, with_others = attribute(read(cast, KNOWN.labels), asked).findings
    assert with_own.confidence == pytest.approx(with_others.confidence) and with_own.label == "Ann"
    assert not any("x" in each.word.split() for each in with_own.deciding)


def test_an_editions_typography_counts_only_when_asked_for():
    straight = [each.replace(" ; ", ' "so" ') for each in KNOWN.texts]
    corpus = read([each.replace('"so"', "“so”") for each in straight[:3]] + straight[3:], KNOWN.labels)
    asked = [QUESTIONED[1].replace(" ; ", mark) for mark in (' "so" ', " “so” ")]
    assert (
        np.ptp(attribute(corpus, asked).confidence)
        < 1e-6
        < np.ptp(attribute(corpus, asked, typography=True).confidence)
    )


def test_the_candidate_with_most_text_does_not_draw_the_answers():
    pairs = [(0, work) for work in range(20)] + [(1, 0), (1, 1)]
    mixed = [" ".join([text(author, work, 150), text(4, 50 * author + work, 850)]) for author, work in pairs]
    asked = [" ".join([text(1, work, 150), text(4, 200 + work, 850)]) for work in range(30, 70)]
    assert (
        attribute(read(mixed, [NAMES[author] for author, _ in pairs]), asked, open_set=False).labels.count("Ben") > 20
    )


@pytest.mark.parametrize("method", ["ensemble", "delta"])
def test_labels_that_mean_nothing_get_a_guessers_error_rate_even_with_copies_and_pieces(method):
    works = [text(0, work, 900) for work in range(12)]
    labels = [NAMES[work % 3] for work in range(12)]
    copies = read(works + [work[: len(work) // 2].upper() for work in works], labels * 2)
    for corpus in copies, read(works, labels, unit=300, group="none"):
        error = error_rate(corpus, 300, method=method)
        assert error.works == 12 and error.rate > 0.4


@pytest.mark.parametrize(
    ("names", "works"),
    [
        (["{}_Emma_ch1", "{}_Emma_ch2", "{}_Emma_ch3"], 1),
        (["{}_Emma_1", "{}_Emma_2", "{}_Sanditon"], 2),
        (["{}/Emma/a", "{}/Emma/b", "{}/Sanditon/a"], 2),
        (["{}/letter_1", "{}/letter_2", "{}/letter_3"], 3),
        (["{}_10", "{}_11", "{}_12"], 3),
    ],
)
def test_file_names_tell_the_parts_of_one_work(tmp_path, names, works):
    save({f"{x.format(NAMES[a])}.txt": text(a, w, 100) for a in range(2) for w, x in enumerate(names)}, tmp_path)
    assert [each.works for each in attribute(tmp_path, ["ba"], method="delta").candidates] == [works, works]


def test_a_known_copy_of_the_questioned_text_does_not_vouch_for_it():
    planted = read([*KNOWN.texts, QUESTIONED[0]], [*KNOWN.labels, "Ben"])
    for method in "ensemble", "delta":
        result = attribute(planted, [QUESTIONED[0][:1500]], method=method, min_words=100)
        assert result.labels == ["Ann"] and "known copy left out" in result.notes[0]


@pytest.mark.parametrize("settings", [{}, {"method": "wurzburg", "words": 50}, {"open_set": False}])
def test_one_text_an_author_gives_answers_but_no_error_rate(settings):
    corpus = known(works=1, words=2400)
    result = attribute(corpus, [*QUESTIONED, corpus.texts[0]], **settings)
    assert result.labels == ["Ann", "Ben", "Cy", "Ann"] and result.findings[0].error is None
    assert all(part in " ".join(result.notes) for part in ("no error rate", "no evidence of style"))
    with pytest.raises(DataError, match="second work"):
        error_rate(corpus, **settings)


@pytest.mark.parametrize("authors", [2, 4])
def test_strangers_are_refused_by_default(authors):
    asked = [text(0, 9), text(1, 9), text(11, 0), text(12, 0), "Quite another language, this. " * 130]
    result = attribute(known(authors, 5), asked)
    assert result.labels == ["Ann", "Ben", None, None, None]
    assert result.findings[2].verdict == "none of these" and result.findings[2].none > 0.5 > result.findings[0].none


def test_a_closed_set_always_names_a_candidate():
    (finding,) = attribute(KNOWN, [text(11, 0)], open_set=False).findings
    assert finding.label and finding.none is None
    assert sum(each.probability for each in finding.ranking) == pytest.approx(1)


@pytest.mark.parametrize(("method", "labelled"), [("ensemble", True), ("ensemble", False), ("wurzburg", True)])
def test_two_candidates_support_little_and_a_background_supports_more(method, labelled):
    others = [text(author, 0, 1200) for author in range(20, 28)]
    background = read(others, [f"other {number}" for number in range(8)]) if labelled else others
    asked = [text(0, 9), text(11, 0), text(20, 1)]
    alone, helped = (attribute(known(2, 5), asked, background=each, method=method) for each in (None, background))
    assert alone.confidence.max() <= 0.75 and alone.confidence[0] < helped.confidence[0]
    assert helped.labels == ["Ann", None, None]
    assert (alone.background, helped.background) == (0, 8) and helped.record.inputs[-1].role == "background"
    assert {each.label for each in helped.findings[0].ranking} == {"Ann", "Ben"}


def test_a_background_loses_the_candidates_own_texts_and_copies_of_the_case():
    background = read([text(0, 7), QUESTIONED[1], KNOWN.texts[0], text(20, 0)], ["Ann", "Di", "Ed", "Flo"])
    result = attribute(KNOWN, QUESTIONED, background=background)
    assert result.labels == ["Ann", "Ben", "Cy"] and result.background == 1 and len(result.notes) == 2
    with pytest.raises(DataError, match="people who are not candidates"):
        attribute(KNOWN, QUESTIONED, background=KNOWN)


TURNS = ["— {}", "– {}", "― {}", "- {}", "« {} »", "“{}”"]


def edition(written, turn):
    lines = [line.strip(" ,;") for line in written.split(".")]
    return "\n".join(turn.format(line.capitalize() + ".") for line in lines if line)


def in_editions(texts, slip=""):
    return read([slip + edition(each, TURNS[2 * (row // 3)]) for row, each in enumerate(texts)], KNOWN.labels)


@pytest.mark.parametrize("words", [600, 25])
def test_an_editions_dialogue_marks_decide_nothing(words):
    asked = [edition(text(1, 9, words), turn) for turn in TURNS]
    result = attribute(in_editions(KNOWN.texts), asked, min_words=1)
    assert {each.ranking[0].label for each in result.findings} == {"Ben"} and np.ptp(result.confidence) < 1e-6


def test_an_editions_line_breaks_decide_nothing():
    wrapped = [textwrap.fill(each, 30 + 30 * (row // 3)) for row, each in enumerate(KNOWN.texts)]
    asked = [textwrap.fill(QUESTIONED[1], width) for width in (30, 90, 9000)]
    assert np.ptp(attribute(read(wrapped, KNOWN.labels), asked).confidence) < 1e-6


def test_dialogue_marks_decide_nothing_in_books_that_were_scanned_with_slips():
    pairs = [(author, work) for author in range(2) for work in range(2)]
    books = ["Ba,ko!! " + edition(text(author, work, 16_000), TURNS[author]) for author, work in pairs]
    asked = [edition(text(1, 9, 60), turn) for turn in TURNS]
    result = attribute(read(books, [NAMES[author] for author, _ in pairs]), asked, min_words=1)
    assert np.ptp(result.confidence) < 1e-6 and result.record.settings["typography"] is False


def test_dialogue_marks_are_evidence_in_texts_that_no_one_edited():
    typed = in_editions([text(4, work) for work in range(9)], "Ba,ko!! ")
    asked = [edition(text(4, 9), turn) for turn in TURNS[::2]]
    result = attribute(typed, asked, open_set=False)
    assert result.labels == ["Ann", "Ben", "Cy"] and "typography=False" in result.notes[0]
    assert np.ptp(attribute(typed, asked, open_set=False, typography=False).confidence) < 1e-6


def test_too_little_text_keeps_its_row():
    result = attribute(KNOWN, ["", "12 34", text(0, 9, 30), QUESTIONED[1]])
    assert [each.verdict for each in result.findings] == ["too little text"] * 3 + ["attributed"]
    assert result.table(2).to_pylist()[0] == {
        "id": "1",
        "label": None,
        "confidence": 0,
        "label_2": None,
        "confidence_2": 0,
    }
    assert attribute(KNOWN, [text(0, 9, 45)], min_words=20).labels == ["Ann"]


def test_a_length_at_which_the_known_works_cannot_be_told_apart_is_too_little():
    alike = read([text(0, work) for work in range(9)], KNOWN.labels)
    (finding,) = attribute(alike, [text(0, 20, 100)]).findings
    assert finding.verdict == "too little text" and finding.error.rate > 0.4


def test_a_mixed_text_is_unstable_and_rolling_finds_the_seam():
    asked = [text(0, 9, 1500) + " " + text(2, 9, 1500), QUESTIONED[1], "ba"]
    result = attribute(KNOWN, asked, rolling=True, open_set=False)
    mixed, pure, _ = result.findings
    first, second = mixed.rolling.stretches
    assert (first.label, first.start, second.label, second.end) == ("Ann", 1, "Cy", 3000)
    assert abs(first.end - 1500) <= 150 and mixed.confidence < pure.confidence
    assert asked[0].startswith(first.opening) and asked[0].endswith(second.closing)
    assert f"{first.closing} {second.opening}" in asked[0] and len(second.opening.split()) >= 10
    assert pure.stability.stable and mixed.stability.agreeing < pure.stability.agreeing
    assert result.windows_table(2).num_rows == len(mixed.rolling.windows) + len(pure.rolling.windows) + 1


def test_deciding_words_come_with_true_rates():
    marked = [each + " upon" * 30 * (label == "Ann") for each, label in zip(KNOWN.texts, KNOWN.labels, strict=True)]
    (finding,) = attribute(read(marked, KNOWN.labels), [QUESTIONED[0] + " upon" * 25], method="simple").findings
    upon = next(each for each in finding.deciding if each.word == "upon")
    assert (upon.questioned, upon.first, upon.second) == pytest.approx((40, 1000 * 30 / 630, 0))


def test_a_script_with_no_spaces():
    def chinese(*which):
        return "".join(chr(0x4E00 + sum(map(ord, word)) * 7 + ord(word[0])) for word in text(*which).split())

    corpus = read([chinese(a, w) for a in range(2) for w in range(2)], ["甲", "甲", "乙", "乙"])
    assert attribute(corpus, [chinese(1, 9), chinese(0, 9)]).labels == ["乙", "甲"]


def test_many_short_texts_are_bundled():
    pairs = [(author, work) for author in range(2) for work in range(260)]
    corpus = read([text(*pair, 12) for pair in pairs], [NAMES[author] for author, _ in pairs])
    result = attribute(corpus, QUESTIONED[:2], method="cosine", open_set=False)
    assert result.labels == ["Ann", "Ben"] and "bundles" in result.notes[0]


@pytest.mark.parametrize("texts", [["ba de " * 30, "ba de " * 30], ["ba " * 30, "dodo " * 30]])
@pytest.mark.parametrize("settings", [{}, {"open_set": False}])
def test_known_texts_with_nothing_to_learn_give_no_nan(texts, settings):
    result = attribute(read(texts, ["Ann", "Ben"]), [QUESTIONED[0]], **settings)
    assert 0 <= result.findings[0].confidence < 0.9


def test_the_record_names_each_file_and_setting(tmp_path):
    save_known(tmp_path)
    record = attribute(tmp_path, QUESTIONED, method="eder", seed=4, encoding="utf-8", threads=1).record
    first = tmp_path / "Ann_north.txt"
    assert (record.inputs[0].name, record.inputs[0].sha256) == (
        str(first),
        hashlib.sha256(first.read_bytes()).hexdigest(),
    )
    assert [each.role for each in record.inputs] == ["known"] * 9 + ["questioned"]
    assert (record.seed, record.settings["words"], record.settings["reading"]) == (4, 500, {"encoding": "utf-8"})


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (read(KNOWN.texts), "who wrote"),
        (known(authors=1), "use verify"),
        (read([*KNOWN.texts, "ba de"], [*KNOWN.labels, "Di"]), "too little known text.*Di"),
    ],
)
def test_known_texts_that_cannot_serve(corpus, message):
    with pytest.raises(DataError, match=message):
        attribute(corpus, QUESTIONED)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "burrows"}, "one of ensemble, delta"),
        ({"words": 100}, "method='delta'"),
        ({"method": "delta", "words": 0}, "1 or more"),
        ({"method": "delta", "culling": 101}, "percentage"),
        ({"window": 500}, "rolling=True"),
        ({"rolling": True, "window": 100, "step": 200}, "passed over"),
        ({"background": QUESTIONED, "open_set": False}, "rules them out"),
    ],
)
def test_wrong_settings(settings, message):
    with pytest.raises(SettingError, match=message):
        attribute(KNOWN, QUESTIONED, **settings)


def test_a_text_in_another_language_gets_no_name():
    in_another_language, own = attribute(KNOWN, ["совсем другой язык " * 200, QUESTIONED[0]], method="delta").findings
    assert (
        in_another_language.verdict,
        in_another_language.label,
        in_another_language.ranking,
        in_another_language.error,
    ) == (
        "unlike the known texts",
        None,
        (),
        None,
    )
    assert own.label == "Ann"

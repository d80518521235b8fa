import unicodedata

import numpy as np
import pytest

from wordprint import read, verify
from wordprint.errors import DataError, SettingError

from .writers import SMALL, background, solved, table, word, work

KNOWN, SAME, OTHER = work(100, 0), work(100, 1), work(101, 0)
SOURCES = [pytest.param({"background": background()}, id="background"), pytest.param({"solved": solved()}, id="solved")]


def one(known, questioned, **source):
    return verify([known], [questioned], **(source or {"background": background()})).cases[0]


@pytest.mark.parametrize("source", SOURCES)
def test_tells_one_author_from_two_within_the_bounds(source):
    same, other = verify([KNOWN], [SAME, OTHER], **source).cases
    assert (same.verdict, other.verdict) == ("same author", "different authors")
    low, high = same.calibration.bounds
    # Eight authors cannot show anything to be rarer than one in nine.
    assert -np.log10(9) - 1e-9 <= low < other.log10_lr < 0 < same.log10_lr < high <= np.log10(9) + 1e-9
    assert same.strength == "weak"
    assert same.probability == pytest.approx(10**same.log10_lr / (1 + 10**same.log10_lr))
    assert same.calibration.measured_cllr < min(same.calibration.cllr, 0.6) and same.calibration.auc > 0.95
    assert len(same.calibration.trials) == same.calibration.same_cases + same.calibration.different_cases
    for case in (same, other):
        parts = *case.evidence.contributions.values(), *case.evidence.adjustments.values()
        assert sum(parts) == pytest.approx(case.log10_lr)
    assert same.evidence.lambda_g > 0 and same.evidence.lambda_g > other.evidence.lambda_g


@pytest.mark.parametrize("source", SOURCES)
def test_an_answer_depends_on_no_other_case_no_label_and_no_thread_count(source):
    cases = [("a", KNOWN, SAME, "N"), ("b", KNOWN, OTHER[:500], "Y"), ("c", work(0, 0), SAME, "nonsense")]
    together = verify(cases=table(cases), threads=3, **source)
    assert together.table["id"].to_pylist() == ["a", "b", "c"]
    for finding, case in zip(together.cases, cases, strict=True):
        assert verify(cases=table([(*case[:3], "")]), threads=1, **source).cases == (finding,)


def test_the_record_has_what_is_needed_to_repeat_a_case():
    first, second = (verify([KNOWN], [SAME], solved=solved(), seed=seed, text="text") for seed in (0, 7))
    assert (first.record.seed, second.record.seed) == (0, 7)
    assert first.cases[0].evidence.lambda_g != second.cases[0].evidence.lambda_g
    assert [each.role for each in first.record.inputs] == ["known", "questioned", "solved"]
    assert first.record.settings["reading"]


def test_calibration_cases_match_the_length_of_the_case():
    short = " ".join(SAME.split()[:80])
    for source in ({"background": background()}, {"solved": solved()}):
        calibration = one(KNOWN, short, **source).calibration
        assert calibration.questioned_words == 78 and calibration.known_words > 300


def test_a_background_of_much_shorter_works_is_named():
    assert "longer works" in one(work(100, 2, 1200), SAME, background=background(5)).notes[0]


def test_a_cases_own_author_is_kept_out_of_the_reference():
    """Even when the background has only an excerpt, retyped, the author's other works go too."""
    others = background()
    excerpt = " ".join(KNOWN.upper().split()[50:200])
    leaky = {"text": [*others["text"], excerpt, work(100, 2), work(100, 3)], "label": others["label"] + ["x"] * 3}
    clean, found = one(KNOWN, SAME), one(KNOWN, SAME, background=leaky)
    assert "Left out 1 of the authors" in found.notes[0]
    for name, score in clean.evidence.scores.items():
        # These two sample the reference, so they are alike only on average.
        assert name in ("grammar", "habits") or found.evidence.scores[name] == pytest.approx(score, rel=1e-4)
    assert found.calibration.same_authors == 8


def test_the_known_author_is_kept_out_by_name():
    found = verify(read([work(3, 5)], ["Writer 3"]), [work(3, 6)], background=background()).cases[0]
    assert found.verdict == "same author" and found.calibration.same_authors == 7


def test_a_solved_case_does_not_calibrate_itself():
    found = one(work(0, 0), work(0, 1), solved=solved())
    assert {"Y0", "N0"}.isdisjoint(trial.id for trial in found.calibration.trials)


@pytest.mark.parametrize("labelled", [True, False])
def test_halves_of_one_work_are_declared_and_rule_nobody_out(labelled):
    texts = [work(author, 0, 600) for author in range(8)]
    result = verify([KNOWN], [SAME, OTHER], background=read(texts, list("abcdefgh") if labelled else None))
    same, other = result.cases
    assert any("two halves of one work" in note for note in result.notes) and same.calibration.within_works
    assert same.verdict == "same author"
    assert (other.verdict, other.log10_lr) == ("inconclusive", 0) and "cannot rule one out" in other.reason


def test_pieces_of_a_work_are_one_work(tmp_path):
    pieces = {"text": [], "label": [], "group": []}
    for author, number in np.ndindex(8, 2):
        (tmp_path / f"writer{author}_book_ch{number + 1}.txt").write_text(work(author, number))
        for column, cell in zip(pieces.values(), (work(author, number), f"w{author}", f"book {author}"), strict=True):
            column.append(cell)
    for source in ({"background": tmp_path}, {"background": pieces, "group": "group"}):
        assert any("two halves of one work" in note for note in verify([KNOWN], [""], **source).notes)


def test_a_background_of_short_rows_is_bundled_and_says_what_it_assumed():
    rows = [(work(author, number, 20), f"w{author}") for author in range(8) for number in range(30)]
    result = verify([KNOWN], [SAME, OTHER], background=read(*map(list, zip(*rows, strict=True))))
    assert [case.verdict for case in result.cases] == ["same author", "different authors"]
    assert any("group=" in note for note in result.notes)


def test_declines_what_it_cannot_judge():
    foreign = SAME.translate(str.maketrans("bdfgklmn", "бдфгклмн"))
    questioned = ["", " , . ", "ba de fi", KNOWN, KNOWN[300:1000], foreign]
    found = verify([KNOWN], questioned, background=background()).cases
    assert [x.verdict for x in found] == [*["too little text"] * 3, *["shared text"] * 2, "unlike the reference"]
    assert all(x.log10_lr == 0 and x.probability == 0.5 and x.reason for x in found)


def test_declines_when_calibration_shows_no_skill():
    cases = [(str(n), work(n, 0), work(n + 500, 0), "YN"[n % 2]) for n in range(16)]
    found = one(KNOWN, SAME, solved=table(cases))
    assert (found.verdict, found.log10_lr) == ("too little text", 0) and "chance" in found.reason


def test_a_genre_that_the_background_lacks_is_not_taken_for_an_author():
    def report(author):
        random = np.random.default_rng(author)
        return " ".join(f"{token} {random.choice(['ba 12 %', '( de )', 'fi :'])}" for token in work(author, 0).split())

    assert one(report(100), report(101)).verdict == "unlike the reference"


def in_genre(genre, author, number, misspelt=0.0):
    """The genre has its phrases, of words that all genres use. The author adds habits, and may spell oddly."""
    phrases = np.random.default_rng([3, genre]).integers(300, size=(60, 3))
    habits, random = np.random.default_rng([4, author]), np.random.default_rng([5, author, number])
    own = np.vstack([phrases, habits.integers(300, size=(12, 3))])
    odd, accent = habits.random(300) < misspelt, {ord(x): 0x100 + 20 * author + at for at, x in enumerate("aeiou")}
    drawn = own[random.integers(len(own), size=100)].ravel() * 211
    return " ".join(word(x).translate(accent if odd[x // 211] else {}) for x in drawn)


def test_a_mixed_background_does_not_hide_another_genre():
    """Its writers differ so much in spelling that the other genre is no further off than many of them."""
    rows = [(author, number) for author in range(12) for number in range(2)]
    texts = [in_genre(0, author, number, author / 14) for author, number in rows]
    mixed = read(texts, [f"writer {author}" for author, _ in rows])
    found = one(in_genre(1, 20, 0), in_genre(1, 21, 0), background=mixed)
    assert (found.verdict, found.log10_lr) == ("unlike the reference", 0)
    assert one(in_genre(0, 20, 0, 0.4), in_genre(0, 20, 1, 0.4), background=mixed).log10_lr > 0


def on_beat(author, number, beat):
    """A beat has words of its own, and stock phrases of the small words too."""
    phrases = np.random.default_rng([6, beat]).integers(40, size=(8, 3))
    random, tokens = np.random.default_rng([7, author, number]), work(author, number, 80).split()
    for place in sorted(random.integers(len(tokens), size=60), reverse=True):
        phrase = random.integers(len(phrases))
        tokens[place:place] = [*(SMALL[x] for x in phrases[phrase]), word(6000 + 8 * beat + phrase)]
    return " ".join(tokens)


@pytest.mark.parametrize("labelled", [True, False])
def test_a_shared_topic_does_not_pass_for_a_shared_author(labelled):
    rows = [(author, number) for author in range(12) for number in range(1 + labelled)]
    texts = [on_beat(author, number, author % 6) for author, number in rows]
    others = read(texts, [f"writer {author}" for author, _ in rows] if labelled else None)
    strangers = [on_beat(author, 0, 0) for author in range(101, 105)]
    found = verify([on_beat(100, 0, 0)], strangers, background=others).cases
    assert all(case.verdict != "same author" for case in found)
    assert any(case.topic_may_explain for case in found)


def test_a_quotation_and_a_copy_among_the_known_texts_are_no_evidence():
    quoted = " ".join(KNOWN.split()[100:140])
    plain_case, quoting = verify([KNOWN], [OTHER, f"{OTHER} {quoted}"], background=background()).cases
    assert quoting.log10_lr == pytest.approx(plain_case.log10_lr, abs=0.01)
    with_copy = verify([KNOWN, OTHER], [OTHER], background=background()).cases[0]
    assert with_copy.log10_lr == plain_case.log10_lr and "repeating the questioned" in with_copy.notes[0]


def test_works_in_a_script_with_no_spaces_and_in_any_normal_form():
    han = {token: chr(0x4E00 + number) for number, token in enumerate(SMALL[:-2])}

    def chinese(text):
        return "".join(
            han.get(token) or (chr(0x5000 + sum(map(ord, token))) if token[1:] else token) for token in text.split()
        )

    others = background()
    found = verify(
        [chinese(KNOWN)],
        [chinese(SAME), chinese(OTHER)],
        background={**others, "text": [*map(chinese, others["text"])]},
    )
    assert [case.verdict for case in found.cases] == ["same author", "different authors"]
    accented = SAME.replace("ba", "bá")
    forms = verify([KNOWN], [unicodedata.normalize(form, accented) for form in ("NFC", "NFD")], solved=solved())
    assert forms.cases[0].evidence.scores == forms.cases[1].evidence.scores


def test_constructions_are_found_in_the_texts():
    habit = " ; ba "
    known, questioned = (text.replace(" , ", habit).replace(" . ", "'") for text in (KNOWN, SAME))
    found = one(known, questioned).evidence
    semicolon = next(each for each in found.for_same if each.pattern == "; ba")
    assert (semicolon.known, semicolon.questioned) == (known.count(habit), questioned.count(habit))
    assert "; ba" in semicolon.example and semicolon.example in questioned
    assert all(f" {each.example} " in f" {questioned} " for each in found.for_same + found.for_different)
    assert all(each.weight < 0 for each in found.for_different)


def changed(columns, column, row, cell):
    return {**columns, column: [cell if at == row else old for at, old in enumerate(columns[column])]}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"solved": changed(solved(), "role", 2, "suspect")}, "row 3: the role is 'suspect'"),
        ({"solved": changed(solved(), "role", 1, "known")}, "case Y0 has no row whose role is unknown"),
        ({"solved": changed(solved(), "label", 1, "N")}, "case Y0 has both labels"),
        ({"solved": changed(solved(), "label", 1, "maybe")}, "row 2: the label is 'maybe'"),
        ({"solved": changed(solved(), "group", 0, "")}, "row 1: the group is empty"),
        ({"solved": {name: cells for name, cells in solved().items() if name != "role"}}, "no column role"),
        ({"solved": solved(3)}, "3 usable cases labelled Y"),
        ({"solved": {**solved(), "text": [""] * 32}}, "every text is empty"),
        ({"background": background(3)}, "only 3 of the 5"),
        ({"background": {**background(), "text": [""] * 16}}, "only 0 of the 5"),
        ({"background": background(), "known": read([KNOWN, OTHER], ["a", "b"])}, "must be by one author"),
    ],
)
def test_faulty_data_is_named(call, message):
    with pytest.raises(DataError, match=message):
        verify(**{"known": [KNOWN], "questioned": [SAME], **call})


@pytest.mark.parametrize(
    "call",
    [
        {"known": ["a"], "background": ["b"]},
        {"known": ["a"], "questioned": ["b"]},
        {"known": ["a"], "questioned": ["b"], "cases": {}, "solved": {}},
        {"cases": {}, "solved": {}, "background": ["b"]},
    ],
)
def test_a_call_names_one_kind_of_case_and_one_calibration(call):
    with pytest.raises(SettingError, match="Give"):
        verify(**call)


def uneven_background():
    """Every author has short works, and twelve of them have two long ones as well."""
    rows = [(author, number, 60) for author in range(14) for number in range(4)]
    rows += [(author, number, 300) for author in range(12) for number in (4, 5)]
    return read([work(*row) for row in rows], [f"writer {row[0]}" for row in rows])


def test_one_work_is_calibrated_on_single_works_of_its_length():
    calibration = one(KNOWN, SAME, background=uneven_background()).calibration
    used = {int(row) for trial in calibration.trials for row in trial.id.split(" / ")}
    assert min(used) >= 14 * 4 and calibration.same_authors == 12
    assert min(min(trial.known_words, trial.questioned_words) for trial in calibration.trials) > 250


def test_built_sides_have_no_more_works_than_the_case(tmp_path):
    others, parts = background(5, 3), [work(100, 2), work(100, 3)]
    for number, part in enumerate(parts, 1):
        (tmp_path / f"doe_memoir_ch{number}.txt").write_text(part)
    apart, joined, chapters = (
        verify(known, [SAME], background=others).cases[0] for known in (parts, [" ".join(parts)], tmp_path)
    )
    assert apart.calibration.known_words > 600
    assert joined.calibration.known_words == chapters.calibration.known_words < 400

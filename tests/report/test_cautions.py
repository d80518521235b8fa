"""A page without quotes keeps what bears on an authorship result, and still names no file."""

from pathlib import Path

from wordprint import attribute, map_texts, read, verify

ESSAYS = Path(__file__).parents[2] / "examples" / "essays"


def test_of_an_attribution(page_of):
    known = read(ESSAYS / "known")
    firsts = known.take([known.labels.index(label) for label in sorted(set(known.labels))])
    result = attribute(firsts, read({"id": ["secret"], "text": firsts.texts[:1]}), method="delta")
    quoting, bare = page_of(result), page_of(result, quotes=False)
    assert "only work: secret" in quoting.words()
    assert "only work: 1 text. The answer there recognises the text" in bare.words()
    assert "The probabilities are rough" in bare.words()
    assert "secret" not in bare.source and firsts.ids[0] not in bare.source


def test_of_a_verification(page_of, tmp_path):
    known, path = read(ESSAYS / "known"), tmp_path / "secret.csv"
    path.write_text("text\n" + "".join(f'"{text.replace(chr(34), "")}"\n' for text in known.texts), "utf-8")
    result = verify(known.texts[:1], ["слово " * 60], background=path)
    assert "commonest words of" in (quoting := page_of(result).words()) and "secret" in quoting
    bare = page_of(result, quotes=False)
    assert "commonest words of the background" in bare.words() and "two halves of one work" in bare.words()
    assert "secret" not in bare.source


def test_of_a_map(page_of):
    assert "partly by chance" in page_of(map_texts(ESSAYS / "known"), quotes=False).words()

import pytest

from wordprint.errors import DataError, SettingError

from .saved import text_of

LETTER = "Dear José, the café’s bill of £5 was wrong.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_finds_the_encoding(encoding):
    assert text_of(LETTER.encode(encoding)) == LETTER.strip()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_sees_an_accent_far_into_the_file(encoding):
    text = "plain words\n" * 50_000 + LETTER
    assert text_of(text.encode(encoding)) == text.strip()


def test_empty_input_is_empty_text():
    assert text_of(b"") == ""


def test_a_wrong_encoding_names_the_line():
    with pytest.raises(DataError, match=r"a\.txt, line 2: not valid utf-8"):
        text_of(b"fine\ncaf\xe9 au lait", encoding="utf-8")


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(SettingError, match="no such encoding"):
        text_of(b"a", encoding=encoding)


def test_binary_data_is_refused():
    with pytest.raises(DataError, match="does not look like text"):
        text_of(b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 9)

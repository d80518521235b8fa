"""The books and their boilerplate are model-written."""

import textwrap

import pytest

from .saved import text_of

PROSE = (
    "The ferry left at dawn, and nobody on the quay said a word about the weather, though all of them "
    "had seen the glass fall in the night and knew quite well what it meant."
)
BOOK = f'"Tom!"\n\nNo answer.\n\n{textwrap.fill(PROSE)}\n\nCHAPTER II\n\n{textwrap.fill(PROSE)}'
TEXT = f'"Tom!"\n\nNo answer.\n\n{PROSE}\n\nCHAPTER II\n\n{PROSE}'
HEADER = "The Project Gutenberg eBook of The Ferry\n\nTitle: The Ferry\n\nAuthor: Ada Q. Marsh\n\n"
START = HEADER + "*** START OF THE PROJECT GUTENBERG EBOOK THE FERRY ***\n\n"
END = "\n\n*** END OF THE PROJECT GUTENBERG EBOOK THE FERRY ***\n\nHere follow the terms of use, at length.\n"
OLD = "The Project Gutenberg Etext of The Ferry by Ada Marsh\n\n"
SMALL_PRINT = "***START**THE SMALL PRINT!**START***\nTerms follow here.\n*END*THE SMALL PRINT! Ver.1*END*\n\n"


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (START, END),
        (START, ""),
        (HEADER + "***START OF THIS PROJECT GUTENBERG EBOOK A LONG\nTITLE***\n", END),
        (START, "\n\nTHE END\n\nEnd of Project Gutenberg's The Ferry, by Ada Marsh" + END),
        (OLD + SMALL_PRINT, "\n\nEnd of the Project Gutenberg Etext of The Ferry by\nAda Marsh"),
        (OLD, "\n\nEnd of this Project Gutenberg Etext\n\n" + SMALL_PRINT + "Please give."),
        ("", END),
    ],
)
def test_markers_of_every_age(start, end):
    assert text_of(start + BOOK + end) == TEXT
    assert text_of((start + BOOK + end).replace("\n", "\r\n")) == TEXT


@pytest.mark.parametrize(
    "front",
    [
        "Produced by A. Volunteer and friends, from scans that were\nkindly lent by a library.\n\nTHE FERRY",
        "THE FERRY\n\nA Tale\n\nby\n\nAda Marsh\n\nLONDON\nGULL & SONS\n1899\n\nTo My Mother\n\nCHAPTER I.",
        "[Illustration: A quay\n[1890].]\n\n_By_ Ada Q. Marsh\n\n    A storm, and\n    nobody cared!",
        "CONTENTS\n\n  I. In which we set out.\n  II. In which we are wet.\n\nCHAPTER I",
        "Contents\n\nChapter 1. We are seen off by\nhalf of the town.\n\nChapter 2. We are wet.\n\nChapter 1",
        "CONTENTS\n\nThe quay at dawn, and who was on it      1\n\nA wet crossing, with a song      17\n\nTHE QUAY",
        "Transcriber's Notes:\n\nThe spelling of the original has been kept, even where it\nvaries.\n\nTHE FERRY",
        "+------+\n| Transcriber's note: some slips were put right. |\n+------+\n\nTHE FERRY",
        "This tale first came out in a weekly paper, and is here\nreprinted whole.\n\nTHE FERRY\n\nBY ADA MARSH",
        "INTRODUCTION\n\nMarsh was born here. Marsh never left it, and\nMarsh died there.\n\nCHAPTER I",
    ],
)
def test_front_matter_goes(front):
    assert text_of(f"{START}{front}\n\n{BOOK}{END}") == TEXT


def test_the_authors_preface_stays_without_signature_or_contents():
    preface = "\n\n".join([textwrap.fill(PROSE)] * 10)
    book = (
        f"{START}PREFACE\n\n{preface}\n\nADA MARSH.\n\nCONTENTS\n\nI. The Quay\nII. The Sea\n\nCHAPTER I\n\n{BOOK}{END}"
    )
    assert text_of(book) == "\n\n".join([PROSE] * 10 + [TEXT])


def test_notes_and_ornaments_in_and_after_the_text_go():
    middle = "\n\n*  *  *\n\n[Illustration]\n\n[Transcriber's note: a page is torn.]\n\n"
    notes = "\n\nTRANSCRIBER'S NOTES\n\nPage 3: a comma was added.\n\nPage 9: so was another."
    assert text_of(START + BOOK + middle + BOOK + notes + END) == f"{TEXT}\n\n{TEXT}"


@pytest.mark.parametrize(
    "text",
    [
        "The tide is out,\n  The boats lie down\n  Upon the mud.\n\n  EVENING\n\n  Lamps are lit,\n  Gulls go home.",
        "渡船在黎明时离开了码头。\n\n没有人对她说起天气的事情。",
        "It rained.",
        f"By morning Tom was gone.\n\n{PROSE}\n\nMarsh.\n\n{PROSE}",
    ],
)
def test_verse_chinese_and_short_texts_are_kept_whole(text):
    assert text_of(f"{START}THE FERRY\n\nby Ada Marsh\n\n  {text}{END}") == text


def test_text_without_markers_is_not_touched():
    text = "THE FERRY\n\nby Ada Marsh\n\nI found it on Project Gutenberg. [Illustration]\n\nTHE END"
    assert text_of(text) == text

"""Reading model-written mail from .eml files, mboxes and tables."""

import gzip
import io
import mailbox
import shutil
from email.message import EmailMessage

import pytest

import wordprint
from wordprint.errors import DataError, SettingError

BODY = "Mon cœur est cassé.\nFrom now on, write to me."


def message(sender="Ann <Ann@example.org>", body=BODY, **content):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = sender, "Café", "Mon, 03 Jun 2024 12:15:00 +0200"
    mail["X-Queue"], mail["Group"] = "billing", "a header"
    mail.set_content(body, **content)
    return mail


def read_one(folder, data, **reading):
    (folder / "one.eml").write_bytes(bytes(data))
    return wordprint.read(folder / "one.eml", **reading)


@pytest.mark.parametrize("transfer", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-15"])
def test_the_text_is_subject_and_body_and_headers_are_attributes(tmp_path, transfer, charset):
    mail = message(cte=transfer, charset=charset)
    mail.add_alternative("<p>The same in HTML</p>", subtype="html")
    mail.add_attachment("An attached file", filename="notes.txt")
    corpus = read_one(tmp_path, mail)
    assert corpus.texts == [f"Café\n\n{BODY}"] and corpus.labels == [None] and corpus.groups == ["one.eml"]
    assert corpus.table.select(["from", "date"]).to_pylist() == [
        {"from": "ann@example.org", "date": "2024-06-03 10:15:00"}
    ]


def test_headers_take_a_role_when_named(tmp_path):
    corpus = read_one(tmp_path, message(), label="X-Queue", group="from", text=["from", "body"])
    assert (corpus.labels, corpus.groups) == (["billing"], ["ann@example.org"])
    assert corpus.texts == [f"ann@example.org\n\n{BODY}"]
    with pytest.raises(SettingError, match="subject, body, from"):
        read_one(tmp_path, message(), text="nothing")


def test_faulty_mail_is_read_as_far_as_it_goes(tmp_path):
    data = "From: <<\nDate: never\nSubject: Café\nContent-Type: text/plain; charset=unknown\n\n" + BODY
    assert read_one(tmp_path, data.encode()).texts == [f"Café\n\n{BODY}"]


def test_windows_quotes_in_mail_that_declares_latin_1(tmp_path):
    data = b"Subject: =?iso-8859-1?Q?It=92s?=\nContent-Type: text/plain; charset=iso-8859-1\n\n\x80 5 caf\xe9"
    assert read_one(tmp_path, data).texts == ["It’s\n\n€ 5 café"]


def test_a_plain_part_that_only_points_to_the_html_is_passed_over(tmp_path):
    mail = message(body="This message is in HTML.")
    mail.add_alternative("<p>My card is lost.</p>", subtype="html")
    assert read_one(tmp_path, mail).texts == ["Café\n\nMy card is lost."]


def test_html_becomes_plain_mail_and_an_attached_mail_a_forward(tmp_path):
    mail = message(body='<p>New &amp; blue</p><blockquote type="cite">Old</blockquote>', subtype="html")
    mail.add_attachment(message(body="Attached"))
    text = read_one(tmp_path, mail).texts[0]
    assert "New & blue" in text and "> Old" in text and text.endswith("Forwarded message ----------\n\nAttached")


@pytest.mark.parametrize("name", ["{}.mbox", "{}", "{}.mbox/mbox", "{}/2024.mbox"])
def test_each_mbox_gives_its_label_to_its_messages(tmp_path, name):
    for label in ("billing", "login"):
        path = tmp_path / "mail" / name.format(label)
        path.parent.mkdir(parents=True, exist_ok=True)
        box = mailbox.mbox(path)
        box.add(message(cte="8bit"))
        box.add(message(body=label))
        box.close()
    for data in (tmp_path / "mail", shutil.make_archive(str(tmp_path / "packed"), "zip", tmp_path / "mail")):
        corpus = wordprint.read(data)
        assert corpus.labels == ["billing", "billing", "login", "login"] and len(set(corpus.ids)) == 4
        assert corpus.texts[2:] == [f"Café\n\n{BODY}", "Café\n\nlogin"]
    assert len(wordprint.read(path)) == 2


def test_an_mbox_may_be_gzipped(tmp_path):
    for label in ("billing", "login"):
        data = b"From ann@example.org Mon Jun  3 10:15:00 2024\n" + bytes(message(body=label)) + b"\n"
        (tmp_path / f"{label}.mbox.gz").write_bytes(gzip.compress(2 * data))
    assert wordprint.read(tmp_path).labels == ["billing", "billing", "login", "login"]
    assert wordprint.read(tmp_path / "login.mbox.gz").texts == 2 * ["Café\n\nlogin"]


def test_a_maildirs_folders_are_labels(tmp_path):
    root = mailbox.Maildir(tmp_path / "mail")
    for label in ("billing", "login"):
        folder, seen = root.add_folder(label), mailbox.MaildirMessage(message(body=label))
        seen.set_subdir("cur")
        folder.add(seen)
        folder.add(message(body=label, cte="base64"))
        (tmp_path / "mail" / f".{label}" / "dovecot-uidlist").write_text("3 V1 N2")
    corpus = wordprint.read(tmp_path / "mail")
    assert corpus.labels == ["billing", "billing", "login", "login"]
    assert corpus.texts == [f"Café\n\n{label}" for label in corpus.labels]
    assert wordprint.read(shutil.make_archive(str(tmp_path / "all"), "tar", tmp_path / "mail")).labels == corpus.labels
    assert wordprint.read(tmp_path / "mail" / ".login").texts == corpus.texts[2:]


def test_a_message_needs_no_extension(tmp_path):
    (tmp_path / "1.").write_bytes(bytes(message(body="Hello")))
    (tmp_path / "2.").write_text("Note: no mail.")
    assert wordprint.read(tmp_path).texts == ["Café\n\nHello", "Note: no mail."]


def test_an_mbox_may_be_piped_in(monkeypatch):
    data = 2 * (b"From ann@example.org Mon Jun  3 10:15:00 2024\n" + bytes(message(body="Hello")) + b"\n")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert wordprint.read("-").texts == 2 * ["Café\n\nHello"]


def test_what_is_no_mbox_is_refused(tmp_path):
    (tmp_path / "a.mbox").write_bytes(bytes(message()))
    with pytest.raises(DataError, match="is no mbox"):
        wordprint.read(tmp_path / "a.mbox")


@pytest.mark.parametrize(
    ("header", "text"),
    [("subject,body,label", ("subject", "body")), ("Subject,Description,Queue", ("Subject", "Description"))],
)
def test_a_table_gives_subject_and_body(tmp_path, header, text):
    rows = [f"Help,my card number {row} has not come yet,{'ab'[row % 2]}" for row in range(20)]
    (tmp_path / "t.csv").write_text("\n".join([header, *rows]))
    assert wordprint.read(tmp_path / "t.csv").origin.text == text
    model = wordprint.train(tmp_path / "t.csv", text=text[1], label=header.split(",")[2], recipe="majority")
    assert model.evaluate(tmp_path / "t.csv").corpus.origin.text == text[1:]


def test_a_school_subject_is_still_the_label(tmp_path):
    rows = [f"{['maths', 'art'][row % 2]},the answer to question {row} is here" for row in range(20)]
    (tmp_path / "t.csv").write_text("\n".join(["subject,body", *rows]))
    assert wordprint.read(tmp_path / "t.csv").origin.text == ("body",)

"""The cleaning step `mail`, on model-written bodies in the shapes that mail clients and help desks give them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint.errors import SettingError
from wordprint.text import buffers, cleaning

NEW, OLD = "My card hasn't come & I need it.", "The transfer to my landlord failed."
ESCAPED = "My card hasn&#39;t come &amp; I&nbsp;need it."
WHEN = "On Mon, 3 Jun 2024 at 10:15, Ann Lee"
HEADER = "From: Ann Lee <ann@example.org>\nSent: Monday, June 3, 2024 10:15 AM\nTo: Help\nSubject: Rent"
HTML_HEADER = "<b>From:</b> Ann Lee &lt;ann@example.org&gt;<br><b>Sent:</b> Monday<br><b>Subject:</b> Rent"
FORWARD = f"---------- Forwarded message ---------\nFrom: Ann <ann@example.org>\nDate: 3 Jun 2024\n\n{OLD}"


def clean(text, step="mail"):
    return cleaning.clean(buffers.from_strings([text]), (step,))[0].as_py()


REPLIES = {
    "gmail": f'<div dir="ltr">{ESCAPED}<br><br>-- <br><div class="gmail_signature">bo | acme</div></div><br>'
    f'<div class="gmail_quote"><div class="gmail_attr">{WHEN} &lt;<a href="mailto:a@b.c">a@b.c</a>&gt; wrote:<br></div>'
    f'<blockquote class="gmail_quote">{OLD}</blockquote></div>',
    "gmail, answer below": f'<div class="gmail_quote"><div>{WHEN} wrote:</div><blockquote class="gmail_quote">{OLD}'
    f"</blockquote><div>{ESCAPED}</div></div>",
    "outlook": f"<html><head><style>p {{margin:0}}</style></head><body><div>{ESCAPED}</div><div id=Signature>bo</div>"
    f'<hr><div id="x_divRplyFwdMsg">{HTML_HEADER}</div><div>{OLD}</div></body></html>',
    "word": f"<!--[if gte mso 9]><xml>x</xml><![endif]--><p class=MsoNormal>{ESCAPED}<o:p></o:p></p>"
    "<p>Kind regards,</p><p>Bo Ek</p>"
    f"<p>Head of sales</p><div style='border-top:solid'><p>{HTML_HEADER}</p></div><p>{OLD}</p>",
    "apple": f'{ESCAPED}<br id="lineBreakAtBeginningOfSignature"><div>Sent from my iPhone</div><div><br>'
    f'<blockquote type="cite">{WHEN} wrote:<br></blockquote></div><blockquote type="cite"><p>{OLD}</p></blockquote>',
    "thunderbird": f'<p>{ESCAPED}</p><div class="moz-cite-prefix">Am 03.06.24 um 10:15 schrieb Ann:<br></div>'
    f'<blockquote type="cite">{OLD}</blockquote><pre class="moz-signature">-- \nbo</pre>',
    "typed inside the signature": f'<div id="AppleMailSignature">{ESCAPED}</div><div id="AppleMailSignature">'
    f'Sent from my iPhone</div><div>{WHEN} wrote:</div><blockquote type="cite">{OLD}</blockquote>',
    "yahoo": f'<div>{ESCAPED}</div><div class="ydp1yahoo_quoted"><div>{OLD}</div></div>',
    "bare blockquote": f"<p>{ESCAPED}</p><blockquote>{OLD}</blockquote>",
    "cut short": f'<div>{ESCAPED}</div><blockquote type="cite">{OLD}<a href="htt',
    "plain": f"{NEW}\r\n\r\n-- \r\nbo\r\n\r\n{WHEN} wrote:\r\n> {OLD}\r\n>> Older\r\n",
    "wrapped attribution": f"{NEW}\n\n{WHEN} <\nann@example.org> wrote:\n\n> {OLD}",
    "wrapped before the verb": f"{NEW}\n{WHEN} <ann@example.org>\nwrote:\n> {OLD}",
    "answer below": f"Ann Lee wrote:\n> {OLD}\n\n{NEW}\n\nThanks, Bo",
    "plain apple": f"{NEW}\n\nSent from my iPad\n\n> {WHEN} wrote:\n> \n> {OLD}",
    "plain outlook": f"{NEW}\n\nBest regards,\nBo Ek\nAcme Ltd\n\n________________\n{HEADER}\n\n{OLD}",
    "original message": f"{NEW}\n\n-----Original Message-----\n{OLD}",
    "german header": f"{NEW}\n\nMit freundlichen Grüßen\nBo Ek\n\nVon: Ann\nGesendet: Montag\nBetreff: Miete\n\n{OLD}",
    "help desk": f"{NEW}\n\n##- Please type your reply above this line -##\n\n{OLD}",
    "one line": f"{NEW} {WHEN} <ann@example.org> wrote: > {OLD}",
    "run-on attribution": f"{NEW} {WHEN} wrote:\n> {OLD}\n> More\n> And more\n",
    "vague attribution": f"{NEW}\nthanks\nbo\n\nOn Tuesday at noon, the support team of the bank wrote:\n> {OLD}",
    "dashes in HTML": f"<p>{ESCAPED}<br>--&nbsp;<br>keep calm and carry on</p><div class='quote'>{OLD}</div>",
    "no attribution": f"{NEW}\n\n> {OLD}",
    "card": f"{NEW}\n\nBo Ek\nAnalyst | Acme\n+44 20 7946 0000\n\nThis email is confidential.\n\n{WHEN} wrote:\n{OLD}",
    "forward with a message": f"{NEW}\n\n{FORWARD}",
} | {
    line: f"{NEW}\n\n{line}\n> {OLD}"
    for line in (
        "Le lun. 3 juin 2024 à 10:15, Ann a écrit\xa0:",
        "El lun, 3 jun 2024 a las 10:15, Ann escribió:",
        "Op ma 3 jun 2024 om 10:15 schreef Ann:",
        "пн, 3 июн. 2024 г. в 10:15, Ann <ann@example.org>:",
        "Ann <ann@example.org> 于2024年6月3日周一 10:15写道：",
        "2024年6月3日(月) 10:15 Ann <ann@example.org>:",
    )
}


@pytest.mark.parametrize("client", REPLIES)
def test_a_reply_becomes_its_new_message(client):
    assert clean(REPLIES[client]) == NEW
    whole = clean(REPLIES[client], "mail:whole")
    assert NEW in whole and OLD in whole and "</" not in whole


@pytest.mark.parametrize(
    "text",
    [
        "If x<y and z>3 it fails, so I wrote to <help@example.org>.",
        "Why does the <br> tag show, and List<String> too? Even <b>this</b> does &amp; so on.",
        "I waited\n\n> 5 days",
        "Go to Settings\n> Account\n> Delete",
        "The screen says:\n\n> card declined\n> try later",
        "It broke\n\n>:(",
        ">>> import this\n>>> 1 < 2",
        "On Monday my bank wrote:\nyour card is blocked",
        "On 3 June 2024 the bank wrote: your card is blocked.",
        "Hello\nThanks,\nmy card is broken",
        "Hello\n\nThanks!\nMy card is broken.",
        "My flight\nFrom: London\nTo: Paris\nDate: 3 June\nwas cancelled",
        "First this\n--\nand then that",
        "The money was\nsent from my account to a stranger",
        "Two things\n-----\nCard Problem\nit has not come in the post",
        FORWARD,
        f"Fwd: Rent\n\n{FORWARD}",
        f"Sent from my iPhone\n\nBegin forwarded message:\n\n> From: Ann\n> {OLD}",
        f"{HEADER}\n\n{OLD}",
        f"Rent\n\n{HEADER}\n\n{OLD}",
        "",
    ],
)
def test_prose_and_bare_forwards_lose_nothing(text):
    assert clean(text) == text


def test_a_bare_forward_in_html_keeps_its_words():
    assert OLD in clean('<div><br></div><div class="gmail_quote">' + FORWARD.replace("\n", "<br>") + "</div>")


def test_a_subject_a_postscript_and_answers_between_quotes_stay():
    assert clean(f"Card\n\n{REPLIES['gmail']}") == f"Card\n\n{NEW}"
    assert clean(f"{NEW}\n\nCheers,\nBo\n\nPS It is urgent.") == f"{NEW}\n\nPS It is urgent."
    assert clean(f"{WHEN} wrote:\n> Which?\nThe red one.\n> When?\nToday.") == "The red one.\nToday."


def test_deep_nesting_loses_nothing():
    assert clean("<div>" * 5000 + ESCAPED + "</span>" * 5000) == NEW


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"\n\n\n >:<-", "-- ", "<br>", "</div>", "<blockquote>", "Thanks,", "wrote:", HEADER]))
)
def test_the_first_line_of_a_message_always_survives(pieces):
    assert NEW in clean(NEW + "\n" + "".join(pieces))


def test_an_unknown_part_is_refused():
    with pytest.raises(SettingError, match="mail:whole"):
        clean(NEW, "mail:old")


@pytest.mark.parametrize(
    "text", [f"My parcel\nFrom: Leeds\nSent: 3 June\n{NEW}", "Hello,\nThank you\nVisa Gold\nwhy has my card not come?"]
)
def test_a_message_that_looks_like_a_header_or_a_closing_is_kept(text):
    assert clean(text) == text

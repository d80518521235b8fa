"""banking77 as HTML replies that quote another ticket: python -m benchmarks.mail DATA_DIR"""

import random
import sys
from html import escape
from pathlib import Path

import wordprint
from benchmarks import pages
from benchmarks.sets import Rows, percent, rows

FIRST_NAMES = ("Ann", "Bo", "Carlos", "Divya", "Émile", "Fatima", "Greg", "Hana", "Ivan", "Jun")
LAST_NAMES = ("Lee", "van Dijk", "O'Neill", "Okafor", "Rossi", "Schmidt", "Tanaka", "Novák")
JOBS = ("Account manager", "Card services", "Payments analyst", "Head of travel", "Exchange desk")
CLOSINGS = ("Best regards,", "Thanks,", "Kind regards", "Cheers,", "Sincerely,")

# Model-written, in the shape that each client gives a reply.
GMAIL = (
    '<div dir="ltr">{new}<br clear="all"><div><br></div><span class="gmail_signature_prefix">-- </span><br>'
    '<div dir="ltr" class="gmail_signature">{name}<br>{job}<br>{phone}</div></div><br><div class="gmail_quote">'
    '<div dir="ltr" class="gmail_attr">On {date} at {time} {other} &lt;<a href="mailto:{address}">{address}</a>&gt; '
    'wrote:<br></div><blockquote class="gmail_quote" style="margin:0 0 0 0.8ex"><div>{old}</div></blockquote></div>'
)
OUTLOOK = (
    "<html><head><style>p.MsoNormal {{margin:0cm}}</style></head><body><div class=WordSection1>"
    "<p class=MsoNormal>{new}<o:p></o:p></p><p class=MsoNormal><o:p>&nbsp;</o:p></p><p class=MsoNormal>{closing}</p>"
    "<p class=MsoNormal><b>{name}</b><br>{job} | {phone}</p><p>This email is confidential, and for its recipient.</p>"
    "<div style='border:none;border-top:solid #E1E1E1 1.0pt'><p class=MsoNormal><b>From:</b> {other} &lt;{address}&gt;"
    "<br><b>Sent:</b> {date} {time}<br><b>To:</b> {name}<br><b>Subject:</b> Your question</p></div>"
    "<p class=MsoNormal>{old}</p></div></body></html>"
)
APPLE_MAIL = (
    '<html><body dir="auto">{new}<div><br></div><div>{closing}</div><div>{name}<br><br>'
    '<div dir="ltr">Sent from my iPhone</div><div dir="ltr"><br><blockquote type="cite">On {date}, at {time}, {other} '
    '&lt;{address}&gt; wrote:<br><br></blockquote></div><blockquote type="cite"><div dir="ltr">{old}</div></blockquote>'
    "</div></body></html>"
)


def wrapped(table: Rows, seed: int) -> Rows:
    rng = random.Random(seed)

    def reply(text: str) -> str:
        name, other = (f"{rng.choice(FIRST_NAMES)} {rng.choice(LAST_NAMES)}" for _ in range(2))
        return rng.choice((GMAIL, OUTLOOK, APPLE_MAIL)).format(
            new=escape(text),
            old=escape(rng.choice(table.texts)),
            name=escape(name),
            other=escape(other),
            address=f"user{rng.randrange(1000)}@example.org",
            job=rng.choice(JOBS),
            closing=rng.choice(CLOSINGS),
            phone=f"+44 20 7946 {rng.randrange(1000):04}",
            date=f"Mon, Jun {rng.randint(1, 30)}, 2024",
            time=f"{rng.randint(1, 12)}:{rng.randrange(60):02} AM",
        )

    return Rows(list(map(reply, table.texts)), table.labels)


def main(data: Path) -> None:
    train, test = rows(data / "banking77/train.csv"), rows(data / "banking77/test.csv")
    table = []
    for recipe, name in (("fast", "`fast`, which lacks the step"), ("auto", "The default")):
        scores = [
            percent(new.accuracy(wordprint.train(old.texts, old.labels, recipe=recipe).predict(new.texts).labels))
            for old, new in ((train, test), (wrapped(train, 0), wrapped(test, 1)))
        ]
        table.append([name, *scores])
    pages.fill("mail", "replies", ["Recipe", "Clean file", "As replies"], table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

import os
import sys
from itertools import zip_longest
from typing import TYPE_CHECKING

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, terminal
from wordprint.report.percentages import chance
from wordprint.runtime.short_names import shortened, some

if TYPE_CHECKING:
    from wordprint.analysis.explain import Explanation, Term

_TERMS, _MOST_LABELS = 8, 3
_NOTABLE, _STRONG = 0.2, 0.5  # Shares of the strongest word's weight.


def _marked(word: str, strength: float, colour: bool) -> str:
    """Blue and orange suit colour-blind readers. The underline, or the sign, tells the sides apart with no colour."""
    if abs(strength) < _NOTABLE:
        return word
    if not colour:
        return f"[{'+' if strength > 0 else '-'}{word}]"
    side = 33 if strength > 0 else 166
    return click.style(word, fg=side, reverse=abs(strength) >= _STRONG or None, underline=strength < 0 or None)


def _show_text(result: "Explanation") -> None:
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    start, end = result.excerpt()
    segments = (
        [("… ", 0.0)] * (start > 0) + list(result.segments(start, end)) + [(" …", 0.0)] * (end < len(result.text))
    )
    top = max(max(abs(weight) for _, weight in segments), 1e-3)
    lines, used, opened = [""], 0, ""
    for text, weight in segments:
        shown = _marked(" " if text.isspace() else terminal.safe(text).replace("\n", " "), weight / top, colour)
        size = terminal.cells(click.unstyle(shown))
        if used + size > terminal.width() - 4 and (text[0].isalnum() or text.isspace()):
            lines.append("")
            used = 0
        if used or shown != " ":
            # Marked neighbours with no gap between them, as in Chinese, share one pair of brackets.
            joins = not colour and shown != text and shown[:2] == opened and lines[-1].endswith("]")
            lines[-1] = lines[-1][:-1] + shown[2:] if joins else lines[-1] + shown
            opened = shown[:2] if abs(weight) >= _NOTABLE * top else ""
            used += size - 3 * joins
    terminal.say()
    click.echo("\n".join(f"  {line}".rstrip() for line in lines))
    which = "" if (start, end) == (0, len(result.text)) else f" The strongest passage of {len(result.words):,} words."
    click.echo(f"\n  Marked: {_marked('for', 1, colour)}, {_marked('against', -1, colour)}.{which}\n")


def _show(result: "Explanation", short: dict[str, str]) -> None:
    given = some(short[label] for label in result.predicted) or "none"
    answer = "" if result.label in result.predicted else f". The model's answer is {given}."
    terminal.field("Label", f"{short[result.label]}, {chance(result.probability, 1)}{answer}")
    rivals = (f"{short[label]} {chance(share, 1)}" for label, share in result.rivals.items())
    terminal.field("Others", ", ".join(rivals))
    if result.words:
        _show_text(result)

    def cells(term: "Term | None") -> list[str]:
        if term is None:
            return ["", ""]
        return [terminal.clip(term.text, 30) + f" (×{term.count:,})" * (term.count > 1), f"{term.weight:+.2f}"]

    if rows := [[*cells(one), "", *cells(other)] for one, other in zip_longest(*result.strongest(_TERMS))]:
        terminal.table(["for", "weight", "", "against", "weight"], rows, indent=2)
        terminal.say()
    total, measured = sum(word.weight for word in result.words), sum(word.measured for word in result.words)
    parts = f"baseline {result.baseline:+.2f}, words {total - measured:+.2f} exact"
    if result.measured:
        parts += f" and {measured:+.2f} measured"
    if not result.exact:
        parts += f", remainder {result.remainder:+.2f}"
    terminal.field("Log-odds", f"{result.score:+.2f}: {parts}")


@click.command("explain")
@click.argument("model_path", metavar="MODEL")
@click.argument("text")
@click.option("--label", metavar="LABEL", help="The label to explain.  [default: the model's answer]")
@click.option("--encoding", metavar="NAME", help="Standard input's encoding, if it is detected wrongly.")
@flags.as_json
def command(model_path: str, text: str, label: str | None, encoding: str | None, as_json: bool) -> None:
    """Show which words count for and against a text's label.

    TEXT is the text itself, or - to read one text from standard input.
    """
    outputs.check([], [], model_path, text if text == "-" else None)
    with terminal.showing_progress():
        model = wordprint.load(model_path)
        if text == "-":
            from wordprint.text.decode import decode

            raw = sys.stdin.buffer.read()
            text = decode(raw, "standard input", encoding).rstrip("\r\n") if raw else ""
        elif os.path.isfile(text):  # noqa: PTH113 - Path.is_file raises on a text that is too long for a name.
            terminal.note("TEXT names a file, but is taken as the text. To explain the file: explain MODEL - < FILE")
        first = wordprint.explain(model, text, label)
        if as_json:
            terminal.print_json(first)
            return
        short = shortened(model.labels, 60)
        _show(first, short)
        for other in first.predicted[1:_MOST_LABELS] if label is None else ():
            terminal.say()
            _show(wordprint.explain(model, text, other), short)
    if label is None and (more := first.predicted[_MOST_LABELS:]):
        terminal.field("Also given", f"{', '.join(more)}. Choose one with --label.")
    for note in first.notes:
        terminal.field("Note", note)

from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.cli.controls import controls, other_inputs
from wordprint.runtime.short_names import shortened

if TYPE_CHECKING:
    from wordprint.style.contrast import ConcordanceLine, Contrast, LabelContrast, Marker

_MOST_IN_FULL = 4
_COLUMNS_WIDTH, _SOURCE_WIDTH = 50, 18


@click.command("contrast")
@click.argument("data")
@outputs.table("the words")
@click.option("--target", metavar="LABEL", help="Whose words to list.  [default: each label's]")
@click.option("--against", metavar="LABEL", help="The label to compare with.  [default: all the others]")
@click.option(
    "--measure",
    type=click.Choice(["craig", "eder"]),
    default="craig",
    show_default=True,
    metavar="M",
    help="Which Zeta ranks the words: craig or eder.",
)
@click.option("--segment", type=int, metavar="N", help="Words a segment.  [default: 2,000, or fewer for little text]")
@click.option("--top", type=int, default=15, show_default=True, metavar="K", help="Words in each list.")
@click.option(
    "--examples", type=int, default=2, show_default=True, metavar="N", help="Examples of each word in the JSON."
)
@controls
@outputs.record
@flags.reading("time", "multi_label")
@flags.resources
@flags.as_json
@reporting.report
def command(
    data: str, output: str | None, record: str | None, as_json: bool, report: reporting.Report, **settings: Any
) -> None:
    """List the words that a group of texts prefers and avoids.

    DATA is a folder with a folder for each author or files named Author_Title.txt, or a labelled table.
    """
    outputs.check([output, record, report.path], [data], *other_inputs(settings), json=as_json)
    report.result = result = wordprint.contrast(data, **settings)
    terminal.notes(result.notes)
    if output:
        outputs.write_table([result.table()], output)
    if record:
        outputs.write_text(terminal.to_json(result), "the record", record)
    if output == "-":
        return
    if as_json:
        terminal.print_json(result)
    elif len(result.comparisons) <= _MOST_IN_FULL:
        for comparison in result.comparisons:
            _show(result, comparison)
    else:
        for comparison in result.comparisons:
            terminal.say(comparison.target, bold=True)
            terminal.field("  prefers", ", ".join(marker.word for marker in comparison.preferred) or "nothing")
            terminal.field("  avoids", ", ".join(marker.word for marker in comparison.avoided) or "nothing")
        terminal.note("For one label's figures and examples, add --target LABEL.")


def _show(result: "Contrast", comparison: "LabelContrast") -> None:
    short = shortened([comparison.target, *comparison.against], 14)
    target, others = (
        short[comparison.target],
        short[comparison.against[0]] if len(comparison.against) == 1 else "the rest",
    )
    ours, theirs = comparison.segments
    terminal.say(f"{comparison.target} against {others}", bold=True)
    terminal.say(
        f"The share of their {ours:,} and {theirs:,} segments of {result.segment:,} words that have each word."
    )
    lists = ("Prefers", comparison.preferred, target), ("Avoids", comparison.avoided, others)
    for title, markers, quoted in lists:
        sources = shortened((marker.examples[0].id for marker in markers if marker.examples), _SOURCE_WIDTH)
        terminal.say()
        header = [title, "Craig", "Eder", target, others, f"Example by {quoted}", "Source"]
        terminal.table(header, (_row(marker, sources) for marker in markers))
    terminal.say()


def _row(marker: "Marker", sources: dict[str, str]) -> list[str]:
    figures = [f"{marker.craig:+.2f}", f"{marker.eder:+.2f}", f"{marker.target:.0%}", f"{marker.against:.0%}"]
    use = [_in_context(marker.examples[0]), sources[marker.examples[0].id]] if marker.examples else ["", ""]
    return [terminal.clip(marker.word, 20), *figures, *use]


def _in_context(example: "ConcordanceLine") -> str:
    """With the word in the middle, so that it lines up down the column."""
    side = max((terminal.width() - _COLUMNS_WIDTH - _SOURCE_WIDTH) // 2 - 6, 12)
    before = _whole_words(example.before[::-1], side)[::-1]
    return f"{before:>{side}}" + _whole_words(f"[{example.word}]{example.after}", side + 10)


def _whole_words(text: str, width: int) -> str:
    """Half a word would read as another word. A script with no spaces is cut anywhere."""
    return text if len(text) <= width else text[: width + 1].rpartition(" ")[0] or text[:width]

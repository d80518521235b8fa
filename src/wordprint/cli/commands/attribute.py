import sys
from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.cli.controls import controls, other_inputs
from wordprint.report.percentages import chance
from wordprint.runtime.short_names import shortened
from wordprint.runtime.wording import counted

if TYPE_CHECKING:
    from wordprint.style.attribution import AttributedText, Attribution, ErrorRate

_MOST_IN_FULL, _MOST_LISTED, _MOST_RATES = 3, 60, 4
_RANKS, _WORDS = 5, 8
_CLOSED = "closed set: the answers assume that one of the candidates is the author"
_METHODS = "ensemble, or a distance: delta, argamon, eder, simple, wurzburg, cosine or minmax."
_TYPOGRAPHY = "Count the form of quotation marks and dashes, or even it out.  [default: count it in unedited texts]"
_SETS = "Allow that no candidate wrote a text, or assume that one did.  [default: open]"


@click.command("attribute")
@click.argument("known")
@click.argument("questioned")
@outputs.table("the answers")
@click.option("--method", metavar="M", default="ensemble", show_default=True, help=_METHODS)
@click.option("--top", type=click.IntRange(1), default=1, metavar="K", help="Give the K likeliest candidates.")
@click.option("--open-set/--closed-set", default=True, help=_SETS)
@click.option("--background", metavar="DATA", help="Texts of the same kind by others, to tell strangers better.")
@click.option("--rolling", is_flag=True, help="Attribute overlapping windows. The table gets a row for each.")
@click.option("--window", type=int, metavar="N", help="Words a window.  [default: a sixth of the text, 500 to 5,000]")
@click.option("--step", type=int, metavar="N", help="Words between windows.  [default: a fifth of a window]")
@click.option("--plot", metavar="FILE", help="With --rolling, draw the windows, as SVG, PNG or PDF.")
@click.option("--words", type=int, metavar="N", help="For a distance: use the N most frequent words.  [default: 500]")
@click.option("--chars", type=int, metavar="N", help="For a distance: count runs of N characters, not words.")
@click.option("--culling", type=float, default=0, metavar="P", help="For a distance: only words in P% of the texts.")
@click.option("--sample", type=int, metavar="N", help="For a distance: cut the known texts into N-word samples.")
@click.option("--min-words", type=int, metavar="N", help="Answer for every text of N words or more.")
@controls
@click.option("--typography/--no-typography", default=None, help=_TYPOGRAPHY)
@outputs.record
@flags.reading("time", "multi_label")
@flags.seed
@flags.resources
@flags.as_json
@reporting.report
def command(
    known: str,
    questioned: str,
    output: str | None,
    top: int,
    plot: str | None,
    record: str | None,
    as_json: bool,
    report: reporting.Report,
    **settings: Any,
) -> None:
    """Say which known author, if any, wrote each questioned text.

    KNOWN is a folder with a folder for each author or files named Author_Title.txt, or a labelled table.
    QUESTIONED is a file, a folder or a table. The table has id, label and confidence. On a pipe it is CSV.
    """
    from wordprint.report.plots.output import check_picture, save

    if plot and not settings["rolling"]:
        raise click.UsageError("--plot draws rolling windows. Add --rolling.")
    if plot:
        check_picture(plot)
    inputs = [name for name in (known, questioned, settings["background"]) if name]
    outputs.check([output, plot, record, report.path], inputs, *other_inputs(settings), json=as_json)
    report.result = result = wordprint.attribute(known, questioned, **settings)
    terminal.notes(result.notes)
    piped = output == "-" or not (output or as_json or sys.stdout.isatty())
    if output or piped:
        outputs.write_table([result.windows_table(top) if settings["rolling"] else result.table(top)], output)
    if record:
        outputs.write_text(terminal.to_json(result), "the record", record)
    if plot:
        from wordprint.report.plots.rolling import rolling

        save(rolling(result), plot)
        outputs.wrote("the plot", plot)
    if piped:
        for line in _summary(result) + [f"This is a {_CLOSED}."] * (not result.open_set):
            terminal.note(line)
    elif as_json:
        terminal.print_json(result)
    else:
        _show(result, top)


def _show(result: "Attribution", top: int) -> None:
    works, words = (sum(getattr(each, name) for each in result.candidates) for name in ("works", "words"))
    terminal.field("Known", f"{len(result.candidates)} candidates, {works:,} works, {words:,} words")
    if result.background:
        terminal.field("Background", counted(result.background, "other writer"))
    assumed = "open set: the author may be none of them" if result.open_set else _CLOSED
    terminal.field("Method", f"{result.method}, {assumed}")
    if len(result.findings) <= _MOST_IN_FULL:
        for finding in result.findings:
            _show_finding(finding, top)
        return
    terminal.say()
    listed = result.findings[:_MOST_LISTED]
    header = ["Text", "Words", "Answer", "Probability", "Next", "Votes", "Words for the answer"]
    ids = shortened((finding.id for finding in listed), 28)
    labels = shortened((each.label for each in result.candidates), 22)
    terminal.table(header, (_row(finding, ids[finding.id], labels) for finding in listed))
    if len(listed) < len(result.findings):
        terminal.say(f"and {len(result.findings) - len(listed):,} more. Write them all with -o FILE.")
    for finding in listed:
        if finding.rolling and len(finding.rolling.stretches) > 1:
            terminal.say(f"\n{finding.id}", bold=True)
            _show_windows(finding)
    terminal.say()
    for number, line in enumerate(_summary(result)):
        terminal.field("" if number else "In all", line)


def _row(finding: "AttributedText", name: str, labels: dict[str, str]) -> list[str]:
    start = [name, f"{finding.words:,}", labels[finding.label] if finding.label else finding.verdict]
    if not finding.stability:
        return [*start, "", "", "", ""]
    if not finding.label:
        return [*start, chance(finding.none or 0), labels[finding.ranking[0].label], "", ""]
    return [
        *start,
        chance(finding.confidence),
        labels[finding.ranking[1].label],
        f"{finding.stability.agreeing}/{finding.stability.total}" + ("" if finding.stability.stable else " unstable"),
        terminal.clip(" | ".join(each.word for each in finding.deciding[:3]), 30),
    ]


def _summary(result: "Attribution") -> list[str]:
    answers, unstable = result.answer_counts, len(result.unstable)
    short = shortened(answers)
    line = ", ".join(f"{short[answer]} {count:,}" for answer, count in answers.most_common(10))
    line += (" and others." if len(answers) > 10 else ".") + (f" Not stable: {unstable:,}." if unstable else "")
    common = result.error_rates[:_MOST_RATES]
    return [line, *(f"Error rate {_error(error)}" for error in sorted(common, key=lambda error: error.words))]


def _show_finding(finding: "AttributedText", top: int) -> None:
    terminal.say(f"\n{finding.id}, {finding.words:,} words", bold=True)
    if finding.verdict == "unlike the known texts":
        terminal.field("Answer", "unlike the known texts. It lacks their commonest words: is it in another language?")
    elif not finding.stability:
        terminal.field("Answer", "too little text. To rank the candidates all the same, set --min-words.")
    elif finding.label:
        terminal.field("Answer", f"{finding.label}, {chance(finding.confidence)}")
    else:
        terminal.field("Answer", f"none of these, {chance(finding.none or 0)}")
    if finding.stability:
        ranked = finding.ranking[: max(top, _RANKS)]
        terminal.field("Ranking", ", ".join(f"{each.label} {chance(each.probability)}" for each in ranked))
    if finding.stability and finding.label:
        votes, first = finding.stability, finding.ranking[0].label
        terminal.field(
            "Stable" if votes.stable else "Not stable",
            f"{votes.agreeing} of {votes.total} methods and word counts put {first} first"
            + "".join(f", {count} {label}" for label, count in finding.dissent.most_common(3)),
        )
    if finding.error:
        terminal.field("Error rate", _error(finding.error))
    if finding.deciding and finding.label:
        first, second = shortened((each.label for each in finding.ranking[:2]), 20).values()
        terminal.field("Deciding", f"these words favour {first} over {second}, with their uses in 1,000 words")
        header = ["", "This text", first, second]
        rows = [
            [terminal.clip(each.word), *(f"{rate:.2f}" for rate in (each.questioned, each.first, each.second))]
            for each in finding.deciding[:_WORDS]
        ]
        terminal.table(header, rows, indent=12)
    _show_windows(finding)


def _show_windows(finding: "AttributedText") -> None:
    if not (rolled := finding.rolling):
        return
    error = f", with an error rate of {rolled.error.rate:.1%}" if rolled.error else ""
    terminal.field("Windows", f"{len(rolled.windows):,} of {rolled.window:,} words{error}")
    rows = [
        [
            f"{each.start:,}",
            f"{each.end:,}",
            each.label or "none of these",
            chance(each.confidence) * bool(each.label),
            terminal.clip(each.opening, 40),
        ]
        for each in rolled.stretches
    ]
    terminal.table(["From word", "To", "Answer", "Probability", "Opens with"], rows, indent=12)


def _error(error: "ErrorRate") -> str:
    low, high = error.interval
    line = (
        f"{error.rate:.1%} on {error.words:,} words ({low:.1%} to {high:.1%}): {error.wrong:,} of {error.samples:,} "
        f"samples from {error.works:,} works, each left out in turn."
    )
    if abs(error.balanced - error.rate) >= 0.02:
        line += f" With candidates weighed equally, {error.balanced:.0%}."
    if error.refused is not None:
        line += f' {error.refused:.0%} wrongly got "none of these".'
    if error.strangers_accepted is not None:
        line += f" With their author left out, {error.strangers_accepted:.0%} wrongly got a name."
    return line

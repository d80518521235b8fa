from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.runtime.short_names import shortened, some
from wordprint.runtime.wording import counted

if TYPE_CHECKING:
    from wordprint.analysis.drift.results import Change, Drift, LabelMix, Period

_LABELS_SHOWN, _EXAMPLES_SHOWN, _PERIODS_SHOWN, _LABEL_WIDTH = 8, 3, 24, 40


def _row(name: str, change: "Change") -> list[str]:
    low, high = change.interval
    return [name, f"{change.then:.1%}", f"{change.now:.1%}", f"{low:.1%} to {high:.1%}", "changed" * change.changed]


def _show_figures(result: "Drift") -> None:
    named = {"unfamiliar texts": result.unfamiliar, f"{result.measure} to expect": result.accuracy}
    if rows := [_row(name, change) for name, change in named.items() if change]:
        terminal.say()
        terminal.table(["", "then", "now", "95% interval", ""], rows)


def _show_mix(mix: "LabelMix", partial: bool) -> None:
    shown = list(mix.labels)[:_LABELS_SHOWN]
    short = shortened(shown, _LABEL_WIDTH)
    terminal.say()
    heading = "label, among the other texts" if partial else "label"
    terminal.table([heading, "then", "now", "95% interval", ""], [_row(short[it], mix.labels[it]) for it in shown])
    if len(shown) < len(mix.labels):
        terminal.say(f"These {len(shown)} of {len(mix.labels):,} labels moved most. --json has them all.")


def _show_topics(result: "Drift") -> None:
    for number, topic in enumerate(result.topics, 1):
        terminal.say()
        taken = f" The model takes them for {some(topic.taken_for, 3)}." if topic.taken_for else ""
        size = f"{counted(topic.size, 'text')} ({topic.share:.1%})"
        terminal.field(f"Topic {number}", f"{size}: {', '.join(terminal.clip(word) for word in topic.words)}.{taken}")
        for example in topic.examples[:_EXAMPLES_SHOWN]:
            terminal.field("", f"- {terminal.clip(example.text, terminal.width() - 14)}", wrap=False)


def _show_periods(result: "Drift") -> None:
    def cells(period: "Period") -> list[str]:
        shares = [each and each.now for each in (period.unfamiliar, period.accuracy)] + list(period.topics)
        label, change = next(iter(period.mix.labels.items())) if period.mix and period.mix.changed else ("", None)
        moved = f"{terminal.clip(label, 24)} {change.now:.0%}" if change else "as before"
        shown = ["-" if share is None else f"{share:.0%}" for share in shares]
        return [period.name, f"{period.n:,}", *shown, moved if period.mix else "-", "drifted" * period.drifted]

    topics = [f"topic {number + 1}" for number in range(len(result.topics))]
    terminal.say()
    header = [result.period or "", "texts", "unfamiliar", result.measure, *topics, "label mix", ""]
    terminal.table(header, map(cells, result.periods[-_PERIODS_SHOWN:]))


def _show(result: "Drift", output: str | None) -> None:
    terminal.field("Verdict", " ".join([result.verdict, *result.reasons]))
    batch = f" The batch is {output}." if output else " Add -o batch.csv to write the batch."
    terminal.field("Next", result.next_step + batch * bool(len(result.batch)))
    sampled = f", by a random sample of {result.sampled:,}" * (result.sampled < result.n)
    terminal.field("Compared", f"{counted(result.n, 'text')} of {result.source}{sampled}")
    for limit in result.limits:
        terminal.field("Note", limit)
    _show_topics(result)
    _show_figures(result)
    if result.mix:
        _show_mix(result.mix, bool(result.topics or (result.unfamiliar and result.unfamiliar.changed)))
    if result.periods:
        _show_periods(result)


@click.command("drift")
@click.argument("model_path", metavar="MODEL")
@flags.data
@click.option("--fail-if-drifted", is_flag=True, help="Exit with status 1 if the texts have drifted.")
@outputs.table("the batch of texts to label")
@click.option("--time", metavar="COL", help="The date column, to show weeks or months. none shows no periods.")
@flags.reading("label", "answers", "multi_label", "time")
@flags.seed
@flags.resources
@flags.as_json
@reporting.report
def command(
    model_path: str,
    data: tuple[str, ...],
    fail_if_drifted: bool,
    output: str | None,
    as_json: bool,
    report: reporting.Report,
    **settings: Any,
) -> int:
    """Check whether new texts still suit a model.

    DATA is as for predict, and needs no labels. The result has the label mix then and now, the share of unfamiliar
    texts, the accuracy to expect and any new topics, by week or month if DATA has a column of dates.
    """
    outputs.check([output, report.path], data, model_path, settings["metadata"], json=as_json)
    model = wordprint.load(model_path)
    if output:
        from wordprint.analysis.drift.batch import check_unlabelled

        check_unlabelled(output, model.origin)
    report.result = result = wordprint.drift(model, flags.source(data), **settings)
    terminal.notes(result.notes)
    if output:
        outputs.write_table([result.batch], output)
    if as_json:
        terminal.print_json(result)
    elif output != "-":
        _show(result, output)
    return int(fail_if_drifted and result.drifted)

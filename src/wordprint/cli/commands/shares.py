import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.errors import DataError
from wordprint.runtime.short_names import shortened
from wordprint.runtime.wording import counted, option

if TYPE_CHECKING:
    from wordprint.analysis.shares import Share, Shares

_BATCH = 400  # With no model, this many rows give a share to within 5 points.
_LABELS, _SUBGROUP_LINES, _DIFFERENCES = 30, 60, 10  # The terminal shows this many of each.
_FOR_MODEL = ("recipe", "encoder")


def _command_line(data: tuple[str, ...], settings: dict[str, Any]) -> str:
    given = {name: list(value) if isinstance(value, tuple) else value for name, value in settings.items() if value}
    words = (option(name, value) for name, value in sorted(given.items()) if (name, value) != ("recipe", "auto"))
    return " ".join(["wordprint shares", shlex.join(data), *words])


def _batch_command(data: tuple[str, ...], settings: dict[str, Any], count: int) -> str:
    names = (f"random{number if number > 1 else ''}.csv" for number in range(1, 1 << 20))
    return f"{_command_line(data, settings)} --next {count} -o {next(it for it in names if not Path(it).exists())}"


def _write_batch(data: tuple[str, ...], count: int, output: str, as_json: bool, settings: dict[str, Any]) -> None:
    from wordprint.labelling.run import check_unanswered

    outputs.check([output], data, settings["metadata"], json=as_json)
    check_unanswered(output)
    reading = {name: value for name, value in settings.items() if name not in _FOR_MODEL}
    batch = wordprint.random_rows(flags.source(data), count, **reading)
    outputs.write_table([batch.table], output)
    if as_json:
        terminal.print_json(batch)
    elif output != "-" and batch.rows:
        terminal.field("To do", f"Fill in the column label of {output}, from the top and skipping no row.")
        terminal.field("Next", _command_line(data, settings | {"answers": (*settings["answers"], output)}), wrap=False)
    elif output != "-":
        terminal.field("To do", "No row is left to offer. If the column taken for the label is none, add --label none.")


def _figures(share: "Share") -> list[str]:
    from wordprint.report.percentages import percent

    return [percent(share.share), percent(share.low), percent(share.high)]


def _show_subgroups(result: "Shares", labels: dict[str, str]) -> None:
    values = shortened(each.value for each in result.subgroups)
    shown = result.subgroups[: max(_SUBGROUP_LINES // min(len(labels), _LABELS), 2)]
    lines = []
    for it in shown:
        heading = [values[it.value], f"{it.rows:,}", f"{it.random_rows:,}"]
        for at, each in enumerate(it.shares[:_LABELS]):
            lines.append([*(["", "", ""] if at else heading), labels[each.label], *_figures(each)])
    terminal.say()
    terminal.table([terminal.clip(result.by), "rows", "random", "label", "share", "low", "high"], lines)
    if hidden := len(result.subgroups) - len(shown):
        terminal.say(f"Not shown: {counted(hidden, 'more subgroup')}. -o FILE has them all.")
    if not result.differences:
        return
    real, tested = result.real_differences, counted(len(result.differences), "comparison")
    terminal.say()
    terminal.say(f"Differences beyond chance, in points: {len(real) or 'none'} of {tested}", bold=True)
    largest = real or result.ranked_differences[:3]
    if not real:
        terminal.say("These come closest:")
    lines = [
        [labels[it.label], values[it.first], values[it.second]]
        + [f"{100 * value:+z.1f}" for value in (it.difference, it.low, it.high)]
        for it in largest[:_DIFFERENCES]
    ]
    terminal.table(["label", "in", "against", "difference", "low", "high"], lines)
    if len(real) > _DIFFERENCES:
        terminal.say(f"These are the largest {_DIFFERENCES}. --json has all.")


def _show(result: "Shares") -> None:
    labels = shortened(each.label for each in result.shares)
    random = "" if result.random_rows == result.labelled else f", {result.random_rows:,} of them at random"
    terminal.field("Rows", f"{result.rows:,}, with {result.labelled:,} labelled{random} (label: {result.label_column})")
    if result.recipe:
        terminal.field("Recipe", result.recipe)
    terminal.field("Precision", "Low and high bound a 95% interval. " * (not result.exact) + result.worth)
    for note in result.notes:
        terminal.field("Note", note)
    terminal.say()
    terminal.table(
        ["label", "share", "low", "high"], [[labels[it.label], *_figures(it)] for it in result.shares[:_LABELS]]
    )
    if len(labels) > _LABELS:
        terminal.say(f"Not shown: {counted(len(labels) - _LABELS, 'rarer label')}. -o FILE has them all.")
    if result.subgroups:
        _show_subgroups(result, labels)


@click.command("shares")
@flags.data
@click.option("--by", metavar="COL", help="Also give the shares for each value of this column, or month of a date.")
@outputs.table("each share and its interval")
@click.option("--next", "count", type=click.IntRange(1), metavar="N", help="Only write N random rows to label.")
@click.option("--recipe", default="auto", show_default=True, metavar="NAME", help="The recipe of the model.")
@flags.encoder
@flags.reading()
@flags.seed
@flags.resources
@flags.as_json
@reporting.report
def command(
    data: tuple[str, ...],
    output: str | None,
    count: int | None,
    as_json: bool,
    report: reporting.Report,
    **settings: Any,
) -> None:
    """Estimate each label's share of the texts, with an interval.

    DATA is as for train. A random sample of its rows has labels, in DATA itself or in --answers. The table has the
    column of --by (empty for all rows), label, share, low and high.
    """
    from wordprint.analysis.shares import NoRandomSampleError

    if count and report.path:
        raise click.UsageError("--next only writes rows to label. Leave out --report.")
    if count:
        _write_batch(data, count, output or "-", as_json, settings)
        return
    outputs.check([output, report.path], data, settings["recipe"], settings["metadata"], json=as_json)
    try:
        report.result = result = wordprint.shares(flags.source(data), **settings)
    except NoRandomSampleError as error:
        batch = _batch_command(data, settings, _BATCH)
        raise DataError(f"{error.problem} Label a random batch, and give it as --answers: {batch}") from None
    if output:
        outputs.write_table([result.table], output)
    if as_json:
        terminal.print_json(result)
    elif output != "-":
        _show(result)
        if result.answers_to_halve:
            terminal.say()
            terminal.field("Narrower", _batch_command(data, settings, result.answers_to_halve), wrap=False)

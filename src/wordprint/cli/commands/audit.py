import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.runtime.short_names import shortened, some
from wordprint.runtime.wording import counted

if TYPE_CHECKING:
    from wordprint.analysis.audit import Audit, Coders
    from wordprint.analysis.locations import Location

_SUSPECTS, _OTHERS = 10, 5
_ID_WIDTH, _LABEL_WIDTH = 40, 50


def _line(text: str, indent: int = 2) -> None:
    for line in textwrap.wrap(terminal.safe(text), terminal.width() - indent, break_on_hyphens=False):
        terminal.say(" " * indent + line)


def _heading(title: str, total: int, most: int = _OTHERS, rest: str = "--json has all") -> None:
    terminal.say()
    terminal.say(f"{title}: {total:,}" + (f" (the first {most}; {rest})" if total > most else ""), bold=True)


def _with_texts(header: Sequence[str], rows: list[list[str]], texts: Sequence[str]) -> None:
    """A table whose last column takes the room that is left or, if that is little, a line of its own."""
    sizes = [max(map(terminal.cells, column)) for column in zip(header, *rows, strict=True)]
    room = terminal.width() - sum(sizes) - 2 * len(sizes) - 2
    if room >= 45:
        terminal.table(
            [*header, "text"], [[*row, terminal.clip(text, room)] for row, text in zip(rows, texts, strict=True)], 2
        )
        return
    for row, text in zip(rows, texts, strict=True):
        _line(", ".join(f"{name} {cell}" for name, cell in zip(header, row, strict=True)))
        terminal.say("      " + terminal.clip(text, terminal.width() - 6))


def _cited(locations: Sequence["Location"], most: int) -> str:
    ids = shortened((each.id for each in locations[:most]), _ID_WIDTH)
    cited = [f"row {it.sheet_row} (id {ids[it.id]})" if it.sheet_row else f"id {ids[it.id]}" for it in locations[:most]]
    return ", ".join(cited) + f" and {len(locations) - most:,} more" * (len(locations) > most)


def _show_give_aways(result: "Audit") -> None:
    _heading("Give-aways", len(result.give_aways))
    shown = result.give_aways[:_OTHERS]
    for each, following in zip(shown, [*shown[1:], None], strict=True):
        _line(f"{each.what[0].upper()}{each.what[1:]}")
        rates = f"{each.share:.0%} of {some(each.labels, 3)}, against {each.elsewhere:.0%} of the rest"
        _line(f"In {rates}. See {_cited(each.locations[:3], 3)}.", 6)
        if not following or following.advice != each.advice:
            _line(f"To do: {each.advice}")


def _show_suspects(result: "Audit") -> None:
    _heading("Labels that may be wrong", result.likely_wrong, _SUSPECTS, "-o FILE ranks every row")
    shown = result.suspects[:_SUSPECTS]
    ids = shortened((it.id for it in shown), _ID_WIDTH)
    labels = shortened((label for it in shown for label in (it.label, it.suggested)), _LABEL_WIDTH)
    header = ["row", "id", "label", "suggested"]
    rows = [[str(it.sheet_row), ids[it.id], labels[it.label], labels[it.suggested]] for it in shown]
    first = 0 if shown[0].sheet_row else 1
    _with_texts(header[first:], [row[first:] for row in rows], [it.text for it in shown])
    _line(f"To do: {result.advice}")


def _show_conflicts(result: "Audit") -> None:
    _heading("Duplicates with different labels", len(result.conflicts))
    for each in result.conflicts[:_OTHERS]:
        labels = some(label + f" ×{rows}" * (rows > 1) for label, rows in each.labels.items())
        for text in each.texts:
            terminal.say("  " + terminal.clip(text, terminal.width() - 2))
        _line(f"In {_cited(each.locations, _OTHERS)}: {labels}. {each.advice}", 6)


def _show_coders(coders: "Coders") -> None:
    terminal.say()
    alpha = "none" if coders.alpha is None else f"{coders.alpha:z.3f}"
    interval = f" (95% interval {coders.interval[0]:z.2f} to {coders.interval[1]:z.2f})" if coders.interval else ""
    terminal.say(f"Krippendorff's alpha: {alpha}{interval}", bold=True)
    shared = f"{some(coders.files)} overlap in {counted(coders.rows, 'row')}"
    _line(f"{shared}, and agree on {coders.agreement:.1%} of them. {coders.advice}")
    if coders.confused:
        _heading("Labels that coders confuse", len(coders.confused))
        for each in coders.confused[:_OTHERS]:
            _line(f"{' and '.join(shortened(each.labels, _LABEL_WIDTH).values())}: {counted(each.rows, 'row')}")
    if shown := coders.to_settle[:_SUSPECTS]:
        _heading("Rows to settle", len(coders.to_settle), _SUSPECTS, "--settle FILE writes all")
        ids, files = shortened((it.id for it in shown), _ID_WIDTH), shortened(coders.files)
        labels = shortened((label for it in shown for label in it.answers.values()), _LABEL_WIDTH)
        rows = [[ids[it.id], *(labels.get(it.answers.get(file, ""), "") for file in files)] for it in shown]
        _with_texts(["id", *files.values()], rows, [it.text for it in shown])
        _line("To do: Write them with --settle FILE, fill in its column label, and give it as the last --answers.")


def _show(result: "Audit") -> None:
    from wordprint.cli.summary import show_left_out

    short = shortened(result.label_counts, _LABEL_WIDTH)
    terminal.field("Verdict", result.verdict)
    if result.agreement is not None:
        checked = f"{counted(len(result.label_counts), 'label')}, with the recipe {result.recipe}"
        terminal.field("Checked", f"{checked}. Its held-out answer agrees with {result.agreement:.1%} of the rows.")
    show_left_out(result.left_out)
    for note in result.notes:
        terminal.field("Note", note)
    if result.coders:
        _show_coders(result.coders)
    if result.give_aways:
        _show_give_aways(result)
    if result.suspects:
        _show_suspects(result)
    if result.conflicts:
        _show_conflicts(result)
    if result.rare_labels:
        _heading("Rare labels", len(result.rare_labels))
        for rare in result.rare_labels[:_OTHERS]:
            _line(f"{short[rare.label]} has {counted(rare.rows, 'row')}. {rare.advice}")
    if result.pairs:
        _heading("Labels that cannot be told apart", len(result.pairs))
        for pair in result.pairs[:_OTHERS]:
            names = " and ".join(short[label] for label in pair.labels)
            _line(f"{names}: separation {pair.separation:.2f} in {pair.rows:,} rows (chance 0.5, perfect 1).")
            _line(pair.advice, 6)


@click.command("audit")
@flags.data
@outputs.table("every row, most suspect first")
@click.option(
    "--settle",
    metavar="FILE",
    callback=lambda _context, _flag, path: outputs.check_table(path),
    help="Write the rows on which --answers files disagree, to be filled in.",
)
@click.option(
    "--recipe",
    default="auto",
    show_default=True,
    metavar="NAME",
    help="The recipe whose held-out answers check the labels.",
)
@flags.encoder
@flags.reading("time")
@flags.seed
@flags.resources
@flags.as_json
@reporting.report
def command(
    data: tuple[str, ...],
    output: str | None,
    settle: str | None,
    as_json: bool,
    report: reporting.Report,
    **settings: Any,
) -> None:
    """Find wrong labels, conflicts and give-aways in labelled data.

    DATA is as for train. Rows are cited by the number that a spreadsheet shows, and by id. The table has row (1 is
    the first data row), label, suggested, score and, where the input has them, id and sheet_row. Where two
    --answers files overlap, it also tells how far their coders agree.
    """
    outputs.check([output, settle, report.path], data, settings["recipe"], settings["metadata"], json=as_json)
    if settle:
        from wordprint.labelling.run import check_unanswered

        if len(settings["answers"]) < 2:
            raise click.UsageError("--settle is for rows on which coders disagree. Give --answers for each coder.")
        check_unanswered(settle)
    report.result = result = wordprint.audit(flags.source(data), **settings)
    if output:
        outputs.write_table([result.table], output)
    if settle and result.coders:
        outputs.write_table([result.coders.table], settle)
    elif settle:
        terminal.note(f"No row is in two of the answers files, so {settle} is not written.")
    if as_json:
        terminal.print_json(result)
    elif "-" not in (output, settle):
        _show(result)

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.cli.controls import controls, other_inputs
from wordprint.errors import SettingError
from wordprint.runtime.short_names import shortened

if TYPE_CHECKING:
    from wordprint.style.mapping import StyleMap

_TREES = (".nwk", ".newick", ".tre", ".tree")
_MOST_LISTED = 100
_OUTPUT = "Write the distances (.csv), a picture (.svg, .png, .pdf) or the tree (.nwk). Repeat it for several."
_DISTANCES = "delta, argamon, eder, simple, wurzburg, cosine or minmax."
_LINKAGES = "ward.D, ward.D2, average, complete or single."


@click.command("map")
@flags.data
@click.option("--questioned", metavar="DATA", multiple=True, help="Texts to mark on the map. Repeat it for several.")
@click.option("-o", "--output", "paths", metavar="FILE", multiple=True, help=_OUTPUT)
@click.option(
    "--plot",
    type=click.Choice(["tree", "consensus", "pca", "mds"]),
    metavar="KIND",
    help="What -o draws: tree, consensus, pca or mds.  [default: tree, or consensus with --consensus-words]",
)
@click.option("--distance", metavar="D", default="delta", show_default=True, help=_DISTANCES)
@click.option("--words", type=int, metavar="N", help="Use the N most frequent words.  [default: 500, or a whole list]")
@click.option("--chars", type=int, metavar="N", help="Count runs of N characters, not words.")
@click.option("--culling", type=float, default=0, metavar="P", help="Use only words that P% of the texts have.")
@click.option(
    "--sample", type=int, metavar="N", help="Cut each text into samples of N words, and join tiny ones by label."
)
@click.option("--random", type=int, metavar="K", help="With --sample, draw K random bags of words from each text.")
@click.option("--linkage", metavar="L", default="ward.D", show_default=True, help=_LINKAGES)
@click.option(
    "--strength",
    type=float,
    default=0.5,
    show_default=True,
    metavar="S",
    help="The share of trees that makes a consensus.",
)
@click.option(
    "--consensus-words",
    metavar="FROM:TO[:STEP]",
    help="The word counts of the trees behind the consensus.  [default: 100:1000:100]",
)
@controls
@flags.typography
@click.option("--frequencies", metavar="FILE", help="Write the table of word frequencies, in percent.")
@outputs.record
@flags.reading("time", "multi_label", "answers")
@flags.seed
@flags.resources
@flags.as_json
@reporting.report
def command(
    data: tuple[str, ...],
    questioned: tuple[str, ...],
    paths: tuple[str, ...],
    plot: str | None,
    frequencies: str | None,
    record: str | None,
    as_json: bool,
    report: reporting.Report,
    **settings: Any,
) -> None:
    """Show which texts are alike in style, as a table, a tree or a plot.

    Each DATA is a folder with a folder for each author or files named Author_Title.txt, a file, a table of texts, or
    a table of frequencies from --frequencies or from stylo. Labels are optional.
    """
    outputs.check_table(frequencies)
    for path in paths:
        _check_format(path)
    outputs.check([*paths, frequencies, record, report.path], data + questioned, *other_inputs(settings), json=as_json)
    report.result = result = wordprint.map_texts(*data, questioned=[*map(Path, questioned)] or None, **settings)
    terminal.notes(result.notes)
    for path in paths:
        _write(result, path, plot or ("consensus" if settings["consensus_words"] else "tree"))
    if record:
        outputs.write_text(terminal.to_json(result), "the record", record)
    if frequencies:
        outputs.write_table([result.frequency_table()], frequencies)
    if "-" in (*paths, frequencies):
        return
    if as_json:
        terminal.print_json(result)
    else:
        _show(result, in_full=not (paths or frequencies))


def _check_format(path: str) -> None:
    from wordprint.report.plots.output import PICTURES

    if Path(path).suffix.lower() not in (*PICTURES, *_TREES):
        try:
            outputs.check_table(path)
        except SettingError as error:
            raise SettingError(f"{error} A picture is .svg, .png or .pdf, and a tree .nwk.") from None


def _write(result: "StyleMap", path: str, plot: str) -> None:
    from wordprint.report.plots.output import PICTURES, save

    extension = Path(path).suffix.lower()
    if extension in PICTURES:
        from wordprint.report.plots import plane, trees

        draw = {"tree": trees.dendrogram, "consensus": trees.consensus_tree, "pca": plane.pca, "mds": plane.mds}[plot]
        save(draw(result), path)
        outputs.wrote("the plot", path)
    elif extension in _TREES:
        outputs.write_text((result.consensus if plot == "consensus" else result.tree).newick(), "the tree", path)
    else:
        outputs.write_table([result.table()], path)


def _show(result: "StyleMap", in_full: bool) -> None:
    terminal.field("Texts", f"{len(result.texts):,}, by {result.distance} distance on {result.features}")
    if paired := len(result.paired):
        agreeing = paired - len(result.strays)
        terminal.field("Nearest", f"for {agreeing:,} of {paired:,} texts, the nearest has the same label")
    if result.record.settings["consensus_words"]:
        counts = result.consensus_words
        terminal.field("Consensus", f"{len(counts)} trees, on {counts[0]:,} to {counts[-1]:,} {result.feature_type}")
    ids = shortened((text.id for text in result.texts), 36)
    labels = shortened((text.label or "" for text in result.texts), 16)
    if asked := result.questioned:
        terminal.say()
        terminal.table(
            ["Questioned", "Nearest known text", "Its label", "Distance"],
            (
                [ids[x.id], ids[x.nearest], labels[x.nearest_label or ""], f"{x.distance:.4f}"]
                for x in asked[:_MOST_LISTED]
            ),
        )
        if asked[_MOST_LISTED:]:
            terminal.say(f"and {len(asked) - _MOST_LISTED:,} more")
    if not in_full:
        return
    rows = [
        [
            ids[text.id],
            "(questioned)" if text.questioned else labels[text.label or ""],
            ids[text.nearest],
            f"{text.distance:.4f}",
            "other label" if text.label and text.nearest_label not in (None, text.label) else "",
        ]
        for text in result.in_tree_order[:_MOST_LISTED]
    ]
    terminal.say()
    terminal.table(["Text, in the tree's order", "Label", "Nearest", "Distance", ""], rows)
    if len(rows) < len(result.texts):
        terminal.say(f"and {len(result.texts) - len(rows):,} more")
    terminal.note("Draw the tree with -o tree.svg, or write every distance with -o distances.csv.")

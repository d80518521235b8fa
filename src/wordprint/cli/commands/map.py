from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.errors import SettingError
from wordprint.runtime.short_names import shortened

if TYPE_CHECKING:
    from wordprint.style.mapping import StyleMap

_TREES = (".nwk", ".newick", ".tre", ".tree")
_MOST_LISTED = 100
_OUTPUT = "By its extension: the distance table (.csv), a picture (.svg, .png) or the tree (.nwk). May be repeated."
_DISTANCES = "delta, argamon, eder, simple, wurzburg, cosine or minmax."
_LINKAGES = "ward.D, ward.D2, average, complete or single."


@click.command("map")
@click.argument("data")
@click.option("-o", "--output", "paths", metavar="FILE", multiple=True, help=_OUTPUT)
@click.option(
    "--plot",
    type=click.Choice(["tree", "consensus", "pca", "mds"]),
    default="tree",
    show_default=True,
    metavar="KIND",
    help="What -o draws: tree, consensus, pca or mds.",
)
@click.option("--distance", metavar="D", default="delta", show_default=True, help=_DISTANCES)
@click.option("--words", type=int, default=500, show_default=True, metavar="N", help="Use the N most frequent words.")
@click.option("--chars", type=int, metavar="N", help="Count runs of N characters, not words.")
@click.option("--culling", type=float, default=0, metavar="P", help="Use only words that P% of the texts have.")
@click.option("--sample", type=int, metavar="N", help="Cut each text into samples of N words.")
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
@flags.typography
@click.option("--frequencies", metavar="FILE", help="Write the table of word frequencies, in percent.")
@flags.reading("time", "multi_label")
@flags.seed
@flags.resources
@flags.as_json
@reporting.report
def command(
    data: str,
    paths: tuple[str, ...],
    plot: str,
    frequencies: str | None,
    as_json: bool,
    report: reporting.Report,
    **settings: Any,
) -> None:
    """Show which texts are alike in style, as a table, a tree or a plot.

    DATA is a folder with a folder for each author or files named Author_Title.txt, or a table. Labels are optional.
    """
    outputs.check_table(frequencies)
    for path in paths:
        _check_format(path)
    outputs.check([*paths, frequencies, report.path], [data], settings["metadata"], json=as_json)
    report.result = result = wordprint.map_texts(data, **settings)
    terminal.notes(result.notes)
    for path in paths:
        _write(result, path, plot)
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
            raise SettingError(f"{error} A picture is .svg or .png, and a tree .nwk.") from None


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
    if not in_full:
        return
    ids = shortened((text.id for text in result.texts), 36)
    labels = shortened((text.label or "" for text in result.texts), 16)
    rows = [
        [
            ids[text.id],
            labels[text.label or ""],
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

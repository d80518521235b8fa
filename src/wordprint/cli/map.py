"""wordprint map"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wordprint.cli import options as shared
from wordprint.cli import reporting, terminal

if TYPE_CHECKING:
    from wordprint.corpus.options import ReadOptions
    from wordprint.style.mapping import StyleMap

_TREES = (".nwk", ".newick", ".tre", ".tree")
_MOST_LISTED = 100
_OUTPUT = "By its extension: the distance table (.csv), a picture (.svg, .png) or the tree (.nwk). May be repeated."
_DISTANCES = "delta, argamon, eder, simple, wurzburg, cosine or minmax."
_LINKAGES = "ward.D, ward.D2, average, complete or single."


@click.command("map")
@click.argument("data")
@click.option("-o", "--output", "outputs", metavar="FILE", multiple=True, help=_OUTPUT)
@click.option(
    "--plot",
    type=click.Choice(["tree", "consensus", "pca", "mds"]),
    default="tree",
    help="What a picture or a tree file shows.  [default: tree]",
)
@click.option("--distance", metavar="D", default="delta", show_default=True, help=_DISTANCES)
@click.option("--words", type=int, default=500, show_default=True, metavar="N", help="Use the N most frequent.")
@click.option("--chars", type=int, metavar="N", help="Count runs of N characters, not words.")
@click.option("--culling", type=float, default=0, metavar="P", help="Use only words that P% of the texts have.")
@click.option("--sample", type=int, metavar="N", help="Cut each text into samples of N words.")
@click.option("--random", type=int, metavar="K", help="Draw K samples of each text as random bags of words.")
@click.option("--linkage", metavar="L", default="ward.D", show_default=True, help=_LINKAGES)
@click.option("--strength", type=float, default=0.5, metavar="S", help="The share of trees that makes a consensus.")
@click.option("--typography", is_flag=True, help="Count the form of quotation marks and dashes as the writer's own.")
@click.option("--frequencies", metavar="FILE", help="Write the table of word frequencies, in percent.")
@shared.reading("time", "multi_label")
@shared.seed
@shared.as_json
@shared.resources
@reporting.report
def command(
    data: str,
    outputs: tuple[str, ...],
    plot: str,
    frequencies: str | None,
    as_json: bool,
    report: reporting.Report,
    options: "ReadOptions",
    **settings: Any,
) -> None:
    """Show which texts are alike in style, as a table, a tree or a plot."""
    from wordprint.corpus import write
    from wordprint.corpus.read import shards
    from wordprint.runtime.files import check_output
    from wordprint.style.mapping import map_texts

    write.check_format(frequencies)
    for path in outputs:
        _check_format(path)
    for path in filter(None, (*outputs, frequencies)):
        check_output(path, [*shards(data), *filter(None, [options.metadata])])
    shared.check_outputs([report.path], [data], options.metadata)
    result = map_texts(data, options=options, **settings)
    report.result = result
    for note in result.notes:
        terminal.note(note)
    for path in outputs:
        _write(result, path, plot)
    if frequencies:
        write.write([result.frequency_table()], frequencies)
    if "-" in (*outputs, frequencies):
        return
    if as_json:
        terminal.print_json(result)
    else:
        _show(result, in_full=not (outputs or frequencies))


def _check_format(path: str) -> None:
    from wordprint.corpus.write import check_format
    from wordprint.errors import SettingError
    from wordprint.report.plots.output import PICTURES

    if Path(path).suffix.lower() not in (*PICTURES, *_TREES):
        try:
            check_format(path)
        except SettingError as error:
            raise SettingError(f"{error} A picture is .svg or .png, and a tree .nwk.") from None


def _write(result: "StyleMap", path: str, plot: str) -> None:
    from wordprint.corpus.write import write
    from wordprint.report.plots.output import PICTURES, save
    from wordprint.runtime.files import replacing

    extension = Path(path).suffix.lower()
    if extension in PICTURES:
        from wordprint.report.plots import plane, trees

        draw = {"tree": trees.dendrogram, "consensus": trees.consensus_tree, "pca": plane.pca, "mds": plane.mds}[plot]
        save(draw(result), path)
    elif extension in _TREES:
        with replacing(path) as draft:
            draft.write_text((result.consensus if plot == "consensus" else result.tree).newick() + "\n", "utf-8")
    else:
        write([result.table()], path)


def _show(result: "StyleMap", in_full: bool) -> None:
    terminal.field("Texts", f"{len(result.texts):,}, by {result.distance} distance on {result.features}")
    labels = [label for label in result.labels if label]
    paired = [text for text in result.texts if labels.count(text.label or "") > 1]
    if paired:
        agreeing = sum(text.label == text.nearest_label for text in paired)
        terminal.field("Nearest", f"for {agreeing:,} of {len(paired):,} texts, the nearest has the same label")
    if not in_full:
        return
    rows = [
        [
            terminal.clip(text.id, 36),
            terminal.clip(text.label or "", 16),
            terminal.clip(text.nearest, 36),
            f"{text.distance:.4f}",
            "other label" if text.label and text.nearest_label not in (None, text.label) else "",
        ]
        for text in (result.texts[row] for row in result.tree.order[:_MOST_LISTED])
    ]
    terminal.say()
    terminal.table(["Text, in the tree's order", "Label", "Nearest", "Distance", ""], rows)
    if len(rows) < len(result.texts):
        terminal.say(f"and {len(result.texts) - len(rows):,} more")
    terminal.note("Draw the tree with -o tree.svg, or write every distance with -o distances.csv.")

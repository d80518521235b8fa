import click

from wordprint.cli import options as flags
from wordprint.cli import outputs, terminal


@click.command("vote")
@click.argument("files", metavar="PREDICTIONS...", nargs=-1, required=True)
@outputs.table("the answers")
@click.option("--encoding", metavar="NAME", help="The files' encoding, if it is detected wrongly.")
@flags.as_json
def command(files: tuple[str, ...], output: str | None, encoding: str | None, as_json: bool) -> None:
    """Combine saved prediction files by majority vote.

    Each file has id and label, as predict writes them, or just two columns, such as Id and Category. Rows are matched
    by id. A tie goes to the higher confidence, then to the earlier file. Without -o, the result is printed as CSV.
    """
    from wordprint.analysis.vote import vote

    outputs.check([output], files, json=as_json)
    result = vote(files, encoding=encoding)
    if output or not as_json:
        outputs.write_table([result.table()], output)
    if as_json:
        rows = {"output": output} if output else {"predictions": result.table().to_pylist()}
        terminal.print_json({"n": len(result.ids), "ties": result.ties} | rows)
    elif output and output != "-":
        agreed = int((result.agreement == 1).sum())
        terminal.note(f"Unanimous: {agreed:,}. Tied: {result.ties:,}.")

import json
import shutil
from pathlib import Path

import pytest

from ..style.authors import save, save_known, text
from ..style.verification.writers import background


@pytest.fixture
def files(cli):
    save_known()
    save({"asked.txt": text(0, 9), "stop list.txt": "ba\nde"})


@pytest.mark.parametrize(
    "command",
    [
        "attribute known asked.txt --method delta -o out.csv",
        "verify known/Ann_north.txt asked.txt --background others -o out.csv",
        "map known --questioned asked.txt --sample 200 --random 2 --seed 3 -o out.csv --frequencies out.tsv",
        "contrast known --top 3 -o out.csv --report out.html --no-quotes",
    ],
)
def test_a_record_replays_and_writes_no_file(cli, files, command):
    others = background()
    save({f"{label}/{row}.txt": others["text"][row] for row, label in enumerate(others["label"])}, "others")
    assert cli(*command.split(), "--record", "case.json").status == 0
    assert json.loads(Path("case.json").read_text())["record"]["command"] == f"wordprint {command} --record case.json"
    for path in Path().glob("out.*"):
        path.unlink()
    before = {path: path.stat().st_mtime_ns for path in Path().iterdir()}
    ran = cli("replay", "case.json")
    assert (ran.status, "are the same" in ran.err, "Wrote" in ran.err) == (0, True, False)
    assert {path: path.stat().st_mtime_ns for path in Path().iterdir()} == before


def test_a_moved_case_replays_and_each_change_is_named(cli, files):
    cli("map", "known", "--stop-words", "stop list.txt", "--record", "case.json")
    Path("sent").mkdir()
    for name in "known", "stop list.txt", "case.json":
        shutil.move(name, "sent")
    assert cli("replay", "sent/case.json", "--report", "page.html").status == 0
    assert "wordprint map known --stop-words" in Path("page.html").read_text()

    record = json.loads(Path("sent/case.json").read_text())
    record["texts"][0]["nearest"] = "forged"
    Path("sent/forged.json").write_text(json.dumps(record))
    ran = cli("replay", "sent/forged.json")
    assert (ran.status, "texts[0].nearest was 'forged'" in ran.err) == (1, True)

    save({"stop list.txt": "ba", "known/Di_east.txt": text(3, 0)}, "sent")
    ran = cli("replay", "sent/case.json")
    assert ran.status == 1
    assert "Changed since the record: stop list.txt" in ran.err and "Not in the record: known/Di_east.txt" in ran.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[1]", "not a case record"),
        ({}, "no command line"),
        ({"command": "wordprint train known"}, "not among the commands"),
    ],
)
def test_what_is_no_record_is_refused(cli, content, message):
    record = content if isinstance(content, str) else json.dumps({"record": {"inputs": [], "version": "0"} | content})
    Path("case.json").write_text(record)
    ran = cli("replay", "case.json")
    assert (ran.status, message in ran.err) == (2, True)

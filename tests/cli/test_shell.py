"""What every command owes to its shell: flags, redirections, terminals and the exit status."""

import contextlib
import os
import platform
import subprocess
import sys
from pathlib import Path

import click
import pytest

import wordprint
from wordprint.cli.main import wordprint as group

HOSTILE = "a\x1b]0;title\x07 b\x9b31m c\u202e d\re"


@pytest.fixture
def files(cli, ticket_model):
    ticket_model.save("m")
    Path("t.csv").write_text("id,text,label\n1,I was charged twice,billing\n2,Where is my parcel,delivery\n")
    return Path("t.csv").read_bytes()


def flags_of_one_value():
    context = click.Context(group)
    for name in group.list_commands(context):
        for flag in group.get_command(context, name).params:
            if isinstance(flag, click.Option) and not (flag.multiple or flag.is_flag):
                yield name, flag.opts


def test_no_repeated_flag_is_dropped(cli):
    for command, spellings in flags_of_one_value():
        ran = cli(command, spellings[0], "1", f"{spellings[-1]}=2")
        assert ran.status == 2
        assert f"{spellings[-1]} takes one value, but was given '1' and '2'" in ran.err
        assert f"wordprint {command} --help" in ran.err


def test_a_repeated_flag_whose_value_is_optional(cli):
    assert "given ';' and '|'" in cli("train", "t.csv", "--multi-label", ";", "--multi-label").err


def test_repeats_that_lose_nothing_are_taken(cli, files):
    ran = cli("export", "t.csv", "--text", "text", "--text", "label", "-o", "-", "-o", "-")
    assert "twice\n" in ran.out and 'billing"' in ran.out
    assert cli("explain", "m", "--label", "billing", "--", "--label=other").status == 0


@pytest.mark.parametrize("command", [["predict", "m"], ["export"], ["audit"]])
@pytest.mark.parametrize("output", ["t.csv", "link.csv"])
def test_the_file_behind_standard_input_is_not_overwritten(cli, files, monkeypatch, command, output):
    os.link("t.csv", "link.csv")
    with Path("t.csv").open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        ran = cli(*command, "-", "-o", output)
    assert ran.status == 2 and "also standard input" in ran.err
    assert Path(output).read_bytes() == files


@pytest.mark.parametrize(
    "call", ["predict m t.csv", "predict m -", "export t.csv -o -", "vote t.csv t.csv", "evaluate m t.csv"]
)
def test_standard_output_is_not_appended_to_an_input(cli, files, monkeypatch, call):
    with Path("t.csv").open() as read, Path("t.csv").open("a") as appended, contextlib.redirect_stdout(appended):
        monkeypatch.setattr(sys, "stdin", read)
        ran = cli(*call.split())
    assert ran.status == 2 and "Standard output goes to" in ran.err
    assert Path("t.csv").read_bytes() == files


@pytest.mark.parametrize("call", ["info m", "explain m hello"])
def test_standard_output_is_not_appended_to_the_model(cli, files, call):
    saved = Path("m").read_bytes()
    with Path("m").open("a") as appended, contextlib.redirect_stdout(appended):
        ran = cli(*call.split())
    assert ran.status == 2 and "Standard output goes to m" in ran.err
    assert Path("m").read_bytes() == saved


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")
def test_a_model_is_not_written_to_a_terminal_but_may_be_thrown_away(cli, files):
    screen, device = os.openpty()
    with os.fdopen(screen), os.fdopen(device):
        ran = cli("train", "t.csv", "-o", os.ttyname(device))
    assert ran.status == 2 and "is a terminal" in ran.err
    assert cli("train", "t.csv", "--recipe", "fast", "-o", os.devnull).status == 0


def test_long_labels_stay_distinct_and_wide_ones_stay_aligned(cli, tickets):
    labels = ["請求についての質問", "x" * 70 + "a" + "x" * 70, "x" * 70 + "b" + "x" * 70]
    wordprint.train(tickets.texts[:60], labels * 20, recipe="fast").save("m")
    for shown in (cli("info", "m").out.partition("strongest features")[2], cli("explain", "m", "hello").out):
        assert "xax" in shown and "xbx" in shown
    *_, narrow, wide = cli("info", "m").out.splitlines()
    assert narrow.index(" 20 ") == wide.index(" 20 ") + len("請求についての質問")


def test_other_files_may_be_redirected(cli, files, monkeypatch):
    with Path("t.csv").open() as read, Path("out.csv").open("w") as written, contextlib.redirect_stdout(written):
        monkeypatch.setattr(sys, "stdin", read)
        assert cli("predict", "m", "-").status == 0
    assert Path("out.csv").read_text().startswith("id,label,confidence\n1,billing")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")
@pytest.mark.parametrize("call", ["predict m h.csv", "export h.csv", "vote h.csv h.csv"])
@pytest.mark.parametrize("by_name", [False, True])
def test_a_terminal_gets_no_control_codes_and_a_pipe_gets_the_text_as_it_is(cli, files, call, by_name):
    Path("h.csv").write_bytes(f'id,text,label\n"{HOSTILE}",hello,x\n'.encode())
    assert HOSTILE in cli(*call.split(), "-o", "-").out
    screen, device = os.openpty()
    with os.fdopen(screen, "rb", 0) as shown, os.fdopen(device, "w") as terminal, contextlib.redirect_stdout(terminal):
        assert cli(*call.split(), "-o", os.ttyname(device) if by_name else "-").status == 0
        print("END", flush=True)
        seen = b""
        while b"END" not in seen:
            seen += shown.read(1000)
    assert "a ]0;title  b 31m c  d e" in seen.decode()


def test_a_file_that_ends_early_is_not_taken_for_ctrl_c(cli, monkeypatch):
    def cut_short(path):
        raise EOFError("Ran out of input")

    monkeypatch.setattr("wordprint.model.storage.file.load", cut_short)
    ran = cli("predict", "m", "t.csv")
    assert ran.status == 2 and "ended too early (Ran out of input)" in ran.err


def test_a_crash_is_not_taken_for_a_failed_check():
    crash = "import wordprint, wordprint.cli.main as cli; wordprint.load = lambda path: 1 / 0; cli.main()"
    call = [sys.executable, "-c", crash, "drift", "m", "new.csv", "--fail-if-drifted"]
    ran = subprocess.run(call, capture_output=True, text=True, check=False)
    assert ran.returncode == 3 and "Traceback" in ran.stderr and "ZeroDivisionError" in ran.stderr


def test_on_windows_only_the_names_of_files_are_expanded(cli, files, monkeypatch, tmp_path):
    for name in ("p1.csv", "p2.csv"):
        cli("predict", "m", "t.csv", "-o", name)
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for text in ("*.csv", "~/m", "$HOME"):
        assert text in cli("explain", "~/m", text).out.replace("[+", "").replace("[-", "").replace("]", "")
    assert cli("vote", "p?.csv", "-o", "~/voted.csv").status == 0
    assert (tmp_path / "voted.csv").exists()

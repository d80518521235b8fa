"""The `wordprint` command: finding the subcommand, and turning faults into an exit status."""

import gc
import os
import platform
import signal
import sys
import traceback
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module

import click

from wordprint.cli import terminal
from wordprint.cli.arguments import expanding_paths, refuse_repeats
from wordprint.errors import DataError, WordprintError
from wordprint.runtime.wording import at_command_line

SECTIONS = {
    "Classify": ("train", "label", "predict", "evaluate", "drift", "explain", "info", "serve"),
    "Study data and methods": ("shares", "audit", "compare", "recipes", "vote", "export"),
    "Authorship": ("attribute", "verify", "map", "contrast", "replay"),
}


class _Commands(click.Group):
    """A command is the `command` of the module of its name. Those import the library only when they run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return (
            import_module(f"wordprint.cli.commands.{cmd_name}").command if cmd_name in self.list_commands(ctx) else None
        )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing and (near := get_close_matches(args[0], names, 1, 0.7)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeats(command, rest, ctx)
            ctx.meta["arguments"] = [name, *rest]
            if platform.system() == "Windows":
                command = expanding_paths(command)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Click would exit with 1, which here means that a check failed.
            return _reader_left()
        except EOFError as error:  # Click would take it for Ctrl-C, and say nothing.
            detail = f" ({error})" if str(error) else ""
            raise DataError(f"a file ended too early{detail}. Check that each input was copied whole.") from error

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                formatter.write_dl([(f"{name:9}", it.get_short_help_str(70)) for name, it in commands.items() if it])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="wordprint", message="wordprint %(version)s")
def wordprint() -> None:
    """Turn labelled text into a classifier you can trust. Start with: wordprint train tickets.csv"""


def run(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 0 done, 1 a check that was asked for failed, 2 the input or the call is at fault."""
    try:
        with at_command_line():
            status = wordprint.main(arguments, "wordprint", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        return _fail(f"{error.format_message()} See: {error.ctx.command_path if error.ctx else 'wordprint'} --help")
    except (click.Abort, KeyboardInterrupt):
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return _reader_left()
    except WordprintError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
    except MemoryError:
        return _fail("out of memory. Set a budget below what is free, such as --memory 2GB, or use --recipe fast.")
    return status or 0


def _fail(message: str) -> int:
    terminal.note(f"Error: {message}")
    return 2


def _reader_left() -> int:
    """As with `| head`. What is still buffered must go somewhere, or Python complains as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def main() -> None:
    """Exit with the status of `run`, or with 3 if wordprint itself fails."""
    # Ending as Ctrl-C does lets half-written files be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Imports make most of a command's objects and they all stay, so looking for cycles among them is wasted time.
    gc.set_threshold(400_000)
    try:
        status = run()
    except Exception:  # Python would exit with 1, which here means that a check failed.
        traceback.print_exc()
        terminal.note("Error: wordprint failed unexpectedly. Please report the lines above.")
        status = 3
    gc.freeze()
    sys.exit(status)

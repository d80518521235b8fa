"""Rules for the arguments of every command. The group in `main.py` applies them, so no command has to."""

import copy
import glob
import os
from collections.abc import Sequence
from typing import Any

import click

_PATH_METAVARS = {"DATA", "FILE", "FILE.html", "FILE.json", "LIST", "MODEL", "OTHER_MODEL", "TABLE"}
_MAY_BE_PATHS = {"--recipe", "--encoder"}


def refuse_repeats(command: click.Command, arguments: Sequence[str], parent: click.Context) -> None:
    """Refuse two values for a flag that takes one. Click would keep the last and say nothing.

    --label takes several only with --multi-label.
    The arguments are parsed by a copy of the command whose flags keep every value as it was typed.
    """
    flags = [flag for flag in command.params if isinstance(flag, click.Option)]
    single = [flag for flag in flags if flag.name == "label" or not (flag.multiple or flag.is_flag)]
    copies = [copy.copy(flag) for flag in flags]
    for flag, collector in zip(flags, copies, strict=True):
        collector.callback = None
        if flag in single:
            collector.multiple, collector.type, collector.default = True, click.STRING, ()
    probe = click.Command(command.name, params=[*copies])
    given = probe.make_context(command.name, list(arguments), parent, resilient_parsing=True).params
    for flag in single:
        if flag.name == "label" and set(given.get("multi_label") or ()) - {"none"}:
            continue
        if len(values := list(dict.fromkeys(given.get(flag.name or "") or ()))) > 1:
            problem = f"{max(flag.opts, key=len)} takes one value, but was given {' and '.join(map(repr, values))}."
            way_out = "Keep one."
            if (flag.name, flag.metavar) == ("label", "COL"):
                way_out = f"Keep one or, if each is a column of 0 and 1, write --label {','.join(values)}."
                way_out += " If each holds one of a text's labels, add --multi-label." * ("multi_label" in given)
            raise click.UsageError(f"{problem} {way_out}", click.Context(command, parent, command.name))


def expanding_paths(command: click.Command) -> click.Command:
    """The command with `~` and wildcards expanded in the names of its files, as a Windows shell does not.

    Click's own expansion is turned off, because it also rewrites texts, labels and patterns.
    """

    def callback(**values: Any) -> Any:
        for parameter in filter(_names_files, command.params):
            name, wildcards = parameter.name or "", isinstance(parameter, click.Argument)
            if isinstance(value := values[name], tuple):
                values[name] = tuple(path for each in value for path in _expanded(each, wildcards))
            elif isinstance(value, str):
                paths = _expanded(value, wildcards)
                values[name] = paths[0] if len(paths) == 1 else value  # The reader expands a pattern for DATA itself.
        assert command.callback
        return command.callback(**values)

    expanding = copy.copy(command)
    expanding.callback = callback
    return expanding


def _names_files(parameter: click.Parameter) -> bool:
    if isinstance(parameter, click.Argument):
        return parameter.name != "text"
    return parameter.metavar in _PATH_METAVARS or not _MAY_BE_PATHS.isdisjoint(parameter.opts)


def _expanded(name: str, wildcards: bool) -> list[str]:
    path = os.path.expanduser(name)  # noqa: PTH111 (Path would rewrite the slash in a hub name)
    if not wildcards or os.path.lexists(path):
        return [path]
    return sorted(glob.glob(path, recursive=True)) or [path]  # noqa: PTH207 (the pattern may be absolute)

"""Rasa's training data in YAML: under `nlu`, each intent lists its examples."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordprint.errors import DataError
from wordprint.io.exports.rows import objects
from wordprint.io.options import ReadOptions
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.raw import RawTable, in_memory
from wordprint.io.tables.records import too_deep

EXTENSIONS = (".yml", ".yaml")
_NLU = re.compile(r"^\ufeff?nlu:[ \t]*(#.*)?\r?$", re.MULTILINE)
# An entity is marked as [Berlin](city), [Berlin]{"entity": "city"} or [Berlin][{...}, {...}].
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\[\]]+\])")


def data_files(folder: Path) -> list[Path]:
    """The files with intents in a project, or in a folder that holds only YAML."""
    if (folder / "domain.yml").is_file():
        paths = list((folder / "data").rglob("*"))
    elif not all(path.suffix in EXTENSIONS or path.name.startswith(".") for path in folder.iterdir()):
        return []
    else:
        paths = list(folder.iterdir())
    return [path for path in paths if path.suffix in EXTENSIONS and _NLU.search(_text(TableFile(path, str(path))))]


def _text(source: TableFile) -> str:
    source.whole()  # This refuses a file that is too large to hold.
    return "\n".join(line for lines in source.lines() for line in lines)


def open_file(source: TableFile, options: ReadOptions) -> RawTable | None:
    named = source.extension in EXTENSIONS
    if not _NLU.search(text := _text(source) if named else source.start(1000).decode(errors="replace")):
        if named and options.labelled:
            raise DataError(f"{source.name} is YAML with no key nlu. Name Rasa's nlu.yml, or save a table as CSV.")
        return None
    text = text if named else _text(source)
    texts: list[str] = []
    intents: list[str] = []
    for block in objects(_load(text, source.name).get("nlu")):
        if isinstance(intent := block.get("intent"), str):  # Other blocks are synonyms, patterns and lookup tables.
            examples = _examples(block.get("examples"), f"{source.name}, intent {intent}")
            texts += [_ENTITY.sub(r"\1", example).strip() for example in examples]
            intents += [intent] * len(examples)
            if len(texts) > len(text):
                raise DataError(f"{source.name} repeats its examples by YAML aliases. Write each one out once.")
    table = in_memory(source.name, {"text": texts, "intent": intents}, source.notes)
    return replace(table, label_columns=("intent",))


def _load(text: str, name: str) -> dict[str, Any]:
    import yaml

    try:
        document = yaml.load(text, yaml.BaseLoader)  # It builds only strings, so an intent named `no` stays a word.
    except RecursionError:
        raise too_deep(name) from None
    except yaml.YAMLError as error:
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise DataError(f"{name}{line}: not valid YAML ({cause}). Mend it.") from None
    return document if isinstance(document, dict) else {}


def _examples(value: Any, place: str) -> list[str]:
    """A block of lines that each start with a dash, or a list whose items may have metadata beside their text."""
    if isinstance(value, str):
        lines = [line.strip() for line in value.split("\n") if line.strip() and not line.lstrip().startswith("#")]
        if stray := [line for line in lines if not line.startswith("-")]:
            raise DataError(f"{place}: the example {stray[0][:40]!r} does not start with a dash. Add one.")
        return [line[1:] for line in lines]
    items = [item.get("text") if isinstance(item, dict) else item for item in value or ()]
    if not all(isinstance(item, str) for item in items):
        raise DataError(f"{place}: an example is not a text. Write `examples: |` above them.")
    return items  # type: ignore[return-value]

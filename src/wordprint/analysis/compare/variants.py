"""Recipes that differ from another in one way: a setting changed, or a feature block left out."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, get_args, get_type_hints

from wordprint.errors import SettingError
from wordprint.model.recipe import Recipe
from wordprint.model.storage import codec
from wordprint.runtime.wording import option

Path = tuple[str, ...]

_PIECE = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|.""", re.DOTALL)


@dataclass(frozen=True)
class Sweep:
    key: str
    """A setting's whole path, as `learners.svm.cost`, or its end, as `cost`: then every setting that ends so."""
    values: dict[str, Any]
    """By how they were written. None stands for the setting's default."""

    @staticmethod
    def of(written: str) -> "Sweep":
        """From `cost=0.1,1`, `weight=counts,tfidf` or `hidden=[50],[100,50]`."""
        key, _, listed = written.partition("=")
        texts = _split(listed)
        if not key.strip() or not all(texts):
            raise SettingError(
                f"{option('sweep')} must be a setting and its values, as in cost=0.1,1,10, not {written!r}."
            )
        return Sweep(key.strip(), {text: _value(text) for text in texts})

    def paths(self, recipe: Recipe) -> list[Path]:
        wanted = tuple(self.key.split("."))
        found = [path for path in settings(recipe) if path[-len(wanted) :] == wanted]
        return [wanted] if wanted in found else found

    def variants(self, recipe: Recipe) -> list[Recipe]:
        """One for each value; none if the recipe has no such setting."""
        paths = self.paths(recipe)
        return [self._changed(recipe, paths, text) for text in self.values] if paths else []

    def _changed(self, recipe: Recipe, paths: list[Path], text: str) -> Recipe:
        table = codec.dump(recipe)
        for path in paths:
            _put(table, path, self.values[text])
        try:
            return codec.load(Recipe, table | {"name": f"{recipe.name} {self.key}={text}"})
        except SettingError as error:
            raise SettingError(f"{self.key}={text} in {recipe.name}: {error}") from None

    def refusal(self, recipes: list[Recipe]) -> SettingError:
        known = {".".join(path[-len(self.key.split(".")) :]) for recipe in recipes for path in settings(recipe)}
        return SettingError(f"No recipe has a setting {self.key}. {codec.suggest(self.key, sorted(known))}")


def _split(listed: str) -> list[str]:
    """At the commas that are outside brackets and quotes."""
    texts, depth = [""], 0
    for piece in _PIECE.findall(listed):
        depth += (piece in "[{") - (piece in "]}")
        if piece == "," and not depth:
            texts.append("")
        else:
            texts[-1] += piece
    return [text.strip() for text in texts]


def _value(text: str) -> Any:
    """As in TOML, but a word needs no quotes, which a shell would remove."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if text.startswith("[") and text.endswith("]"):
            return [_value(item) for item in _split(text[1:-1])]
        return None if text == "none" else text


def _put(table: dict[str, Any], path: Path, value: Any) -> None:
    key = path[0]
    if len(path) > 1:
        _put(table.setdefault(key, {}), path[1:], value)
        value = table[key] or None
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value


def _paths(cls: Any, start: Path) -> Iterator[Path]:
    hints = get_type_hints(cls)
    for each in fields(cls):
        yield (*start, each.name)
        for inner in filter(is_dataclass, get_args(hints[each.name])):
            yield from _paths(inner, (*start, each.name))


def settings(recipe: Recipe) -> list[Path]:
    """The path of everything that can be set, whether or not it is."""
    paths: list[Path] = [
        (each.name,) for each in fields(recipe) if each.name not in ("name", "about", "features", "learners")
    ]
    for section in ("features", "learners"):
        for name, part in getattr(recipe, section).items():
            paths += _paths(type(part), (section, name))
    return paths


def ablations(recipe: Recipe) -> list[Recipe]:
    """The recipe without each block in turn, and without any learner that has no other."""
    used = dict.fromkeys(block for learner in recipe.learners for block in recipe.block_names(learner))

    def without(block: str) -> Recipe:
        left = {name: tuple(each for each in recipe.block_names(name) if each != block) for name in recipe.learners}
        return replace(
            recipe,
            name=f"{recipe.name} without {block}",
            features={name: each for name, each in recipe.features.items() if name != block},
            learners={name: replace(each, features=left[name]) for name, each in recipe.learners.items() if left[name]},
        )

    return [without(block) for block in used] if len(used) > 1 else []

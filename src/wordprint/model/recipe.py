"""A recipe: how to clean, which features to take, who learns from them, and how their scores combine."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from wordprint.errors import SettingError
from wordprint.features.block import Block
from wordprint.learners.imbalance import check_weights
from wordprint.learners.learner import Learner
from wordprint.model.storage import codec
from wordprint.runtime.files import PathLike
from wordprint.text import cleaning

BUILT_IN = Path(__file__).with_name("recipes")
MAX_FOLDS = 20
ADAPTIVE = ("auto", "best")
"""The names that stand for no fixed recipe: each becomes one when it sees the data."""

Combine = Literal["blend", "average", "vote"]
Objective = Literal["accuracy", "macro-f1"]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of a model. Its fields are the keys of a recipe file."""

    name: str = "custom"
    about: str = ""
    clean: tuple[str, ...] = ("typography",)
    folds: int = 5
    """How many folds give the held-out scores. 1 holds out one fifth."""
    combine: Combine = "blend"
    optimize: Objective = "accuracy"
    features: dict[str, Block]
    learners: dict[str, Learner]

    def __post_init__(self) -> None:
        if not 1 <= self.folds <= MAX_FOLDS:
            raise SettingError(f"folds must be from 1 to {MAX_FOLDS}, not {self.folds}.")
        if not self.features or not self.learners:
            raise SettingError("a recipe needs at least one [features.NAME] and one [learners.NAME].")
        for steps in (self.clean, *(block.clean or () for block in self.features.values())):
            for name in steps:
                cleaning.check(name)
        for name, learner in self.learners.items():
            check_weights(learner.class_weights, f"learners.{name}")
            if learner.features == ():
                raise SettingError(f"learners.{name}: features is empty. Name a block, or remove the line to use all.")
            for block in learner.features or ():
                if block not in self.features:
                    raise SettingError(
                        f"learners.{name}: no block is called {block}. {codec.suggest(block, self.features)}"
                    )

    def block_names(self, learner: str) -> tuple[str, ...]:
        return self.learners[learner].features or tuple(self.features)

    def block(self, name: str) -> Block:
        """The named block, with the recipe's cleaning steps if it has none of its own."""
        block = self.features[name]
        return replace(block, clean=self.clean) if block.clean is None else block

    def blocks(self, learner: str) -> tuple[Block, ...]:
        return tuple(map(self.block, self.block_names(learner)))

    def to_toml(self) -> str:
        import tomli_w

        return tomli_w.dumps(codec.dump(self))


def built_in() -> list[str]:
    """The names of the fixed recipes. `auto` and `best` are not among them."""
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def source_of(recipe: PathLike) -> str:
    """The TOML of a built-in recipe or of a file, comments and all."""
    if recipe in built_in():
        return (BUILT_IN / f"{recipe}.toml").read_text("utf-8")
    if recipe in ADAPTIVE:
        raise SettingError(f"{recipe} has no settings until it has seen the data. Name a fixed recipe, such as ngrams.")
    path = Path(recipe)
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise SettingError(f"{recipe}: no such recipe file.")
        raise SettingError(f"No recipe is called {recipe}. {codec.suggest(str(recipe), [*ADAPTIVE, *built_in()])}")
    from wordprint.text.decode import decode

    return decode(path.read_bytes(), str(recipe))


def load_recipe(recipe: Recipe | PathLike) -> Recipe:
    """Read and check a recipe.

    Args:
        recipe: The name of a built-in recipe, or a TOML file. A `Recipe` is held to the same checks as a file, so that
            its model will load.
    """
    if isinstance(recipe, Recipe):
        return codec.round_trip(Recipe, recipe)
    text = source_of(recipe)
    try:
        return codec.load(Recipe, {"name": Path(recipe).stem} | tomllib.loads(text))
    except (tomllib.TOMLDecodeError, SettingError) as error:
        raise SettingError(f"{recipe}: {error}") from None

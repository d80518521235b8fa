"""Which recipes a comparison runs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wordprint.analysis.compare.variants import Sweep, ablations
from wordprint.errors import SettingError
from wordprint.model.recipe import ADAPTIVE, MAX_FOLDS, Recipe, load_recipe
from wordprint.runtime.files import PathLike
from wordprint.runtime.wording import option
from wordprint.training.training import Method

AUTO = "auto"
DEFAULT_RECIPES = (AUTO, "ngrams", "fast", "logistic", "bayes", "cosine", "majority")
DEFAULT_FOLDS = 5
# The smallest p-value of the paired test is 1 in 20,001. Corrected for all pairs of 40 recipes, it is still below 0.05.
MAX_RUNS = 40


@dataclass(frozen=True)
class Candidates:
    """What the user asked for, checked before any data is read."""

    recipes: dict[str, Recipe | None]
    """Each recipe by its name. `auto` and `best` are None until they have seen the data."""
    sweep: Sweep | None
    ablate: bool
    folds: int | None
    """None with a test set, where each recipe keeps its own and so gives the model that `train` would."""

    @staticmethod
    def of(
        recipes: Sequence[Recipe | PathLike], sweep: str | None, ablate: bool, folds: int | None, tested: bool
    ) -> "Candidates":
        if folds is not None and not 1 <= folds <= MAX_FOLDS:
            raise SettingError(f"folds must be from 1 to {MAX_FOLDS}, not {folds}.")
        named: dict[str, Recipe | None] = {}
        for given in recipes or (["ngrams"] if sweep or ablate else DEFAULT_RECIPES):
            name = given.name if isinstance(given, Recipe) else os.fspath(given)
            if name in named:
                raise SettingError(f"Two of the recipes are called {name}. Give each once, under a name of its own.")
            named[name] = None if given in ADAPTIVE else replace(load_recipe(given), name=name)
            method = Method.of(given)
            learners = method.recipe.learners.values() if method.recipe else ()
            if not tested and (method.best or any(learner.costly for learner in learners)):
                raise SettingError(
                    f"{name} fine-tunes an encoder, which is too slow to repeat on every fold. "
                    f"Give {option('test')}, to compare the recipes on other rows."
                )
        candidates = Candidates(
            named, Sweep.of(sweep) if sweep else None, ablate, folds or (None if tested else DEFAULT_FOLDS)
        )
        if candidates.sweep and candidates.sweep.key == "folds" and candidates.folds:
            raise SettingError(
                f"Recipes are compared on the same folds. "
                f"To sweep folds, give {option('test')} and leave out {option('folds')}."
            )
        if None not in named.values():
            candidates.entries([recipe for recipe in named.values() if recipe])
        return candidates

    def entries(self, recipes: list[Recipe]) -> list[tuple[Recipe, str | None]]:
        """Each recipe to run and, if it lacks a block, the name of the whole one."""
        recipes = [replace(recipe, folds=self.folds or recipe.folds) for recipe in recipes]
        if self.sweep:
            if not any(map(self.sweep.paths, recipes)):
                raise self.sweep.refusal(recipes)
            recipes = [each for recipe in recipes for each in self.sweep.variants(recipe) or [recipe]]
        entries: list[tuple[Recipe, str | None]] = [(recipe, None) for recipe in recipes]
        if self.ablate:
            entries += [(part, recipe.name) for recipe in recipes for part in ablations(recipe)]
            if len(entries) == len(recipes):
                raise SettingError(
                    f"{option('ablate', True)} leaves out one feature block at a time, but no recipe here has two."
                )
        if len(entries) > MAX_RUNS:
            raise SettingError(f"That makes {len(entries):,} recipes, and the limit is {MAX_RUNS}. Compare fewer.")
        return entries

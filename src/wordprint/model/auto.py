"""The default recipe: choosing a concrete one from the size and shape of the data, never from the clock."""

from dataclasses import dataclass, replace

from wordprint.model.recipe import Objective, load_recipe
from wordprint.model.task import Task
from wordprint.model.validation import Validation, validate


@dataclass(frozen=True, eq=False)
class Resolved:
    validation: Validation
    choices: tuple[str, ...] = ()
    costs: tuple[str, ...] = ()


def resolve(task: Task, optimize: Objective, encoder: str | None) -> Resolved:
    return Resolved(validate(task, replace(load_recipe("ngrams"), optimize=optimize)))

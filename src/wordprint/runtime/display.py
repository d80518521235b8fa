"""Display in Jupyter, for results of any layer."""

from importlib import import_module

_RENDERER = "wordprint.report.notebook"


class Displayed:
    """The renderer is found by name when a notebook asks, so a result neither imports nor knows its view."""

    def _repr_html_(self) -> str | None:
        return import_module(_RENDERER).fragment(self)

"""Display in Jupyter, for results of any layer."""


class Displayed:
    def _repr_html_(self) -> str | None:
        # Jupyter asks the result itself for its view. So this import goes up the layers, which pyproject.toml allows
        # here alone. It runs only when a notebook asks.
        from wordprint.report.notebook import fragment

        return fragment(self)

"""A model behind HTTP. Needs the `serve` extra."""

from wordprint.serve.app import create_app
from wordprint.serve.limits import Limits
from wordprint.serve.server import serve

__all__ = ["Limits", "create_app", "serve"]

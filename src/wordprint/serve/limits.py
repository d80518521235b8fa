"""What one request may ask, and how much the server holds at once."""

from dataclasses import dataclass

SHORT_BYTES, SHORT_TEXTS = 16_000, 32
"""A request within both never waits behind a longer one."""
HEADER_BYTES = 64_000


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 4_000_000
    texts: int = 10_000
    labels: int = 100_000
    """The most labels in one answer, which is the number of texts times `top`."""
    explained_characters: int = 100_000
    seconds: float = 30.0
    """The time that a client has to send its headers, again to send its body, and again to take the answer."""
    short_requests: int = 1000
    """The most short requests that may be waiting or in progress."""
    held_bytes: int = 64_000_000
    """The most bytes in the bodies of all the long requests that are arriving, waiting or in progress."""

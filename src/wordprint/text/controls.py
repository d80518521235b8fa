"""The characters that a terminal obeys instead of showing."""

import re

# The C0 and C1 control codes except tab and newline, and Unicode's marks that change the direction of a line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def without_controls(text: str) -> str:
    """Put a space for each, so that users' text cannot move the cursor, set colours or reverse the line."""
    return _CONTROL.sub(" ", text)

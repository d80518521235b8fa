"""Shares and probabilities as text, for pages and the terminal alike."""


def percent(share: float, digits: int = 1) -> str:
    """Rounding never makes a share look like all or none."""
    least = 0.01 / 10**digits
    if 0 < share < least / 2:
        return f"<{least:.{digits}%}"
    return f">{1 - least:.{digits}%}" if 1 - least / 2 <= share < 1 else f"{share:.{digits}%}"


def chance(probability: float, digits: int = 0) -> str:
    """A probability is never shown as certain."""
    least = 0.01 / 10**digits
    if probability < least:
        return f"<{least:.{digits}%}"
    return f">{1 - least:.{digits}%}" if probability > 1 - least else f"{probability:.{digits}%}"

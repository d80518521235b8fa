"""What is wrong with labelled data, and what to do about it."""

from wordprint.analysis.audit.results import (
    Audit,
    Coders,
    Conflict,
    Confused,
    Dispute,
    GiveAway,
    Pair,
    RareLabel,
    Suspect,
)
from wordprint.analysis.audit.run import audit

__all__ = ["Audit", "Coders", "Conflict", "Confused", "Dispute", "GiveAway", "Pair", "RareLabel", "Suspect", "audit"]

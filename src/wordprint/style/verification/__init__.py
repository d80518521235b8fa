"""Authorship verification: did the writer of the known texts also write the questioned one?"""

from wordprint.style.verification.results import CalibrationSummary, Evidence, Finding, Verification
from wordprint.style.verification.run import verify

__all__ = ["CalibrationSummary", "Evidence", "Finding", "Verification", "verify"]

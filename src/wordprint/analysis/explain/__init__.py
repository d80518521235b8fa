"""Why a text got its label."""

from wordprint.analysis.explain.explanation import Explanation, Term, Word
from wordprint.analysis.explain.run import explain

__all__ = ["Explanation", "Term", "Word", "explain"]

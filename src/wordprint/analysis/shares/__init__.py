"""What share of the texts has each label, judged from a random sample of labelled rows and a model."""

from wordprint.analysis.shares.results import Difference, Share, Shares, Subgroup
from wordprint.analysis.shares.run import shares
from wordprint.analysis.shares.sampling import NoRandomSampleError

__all__ = ["Difference", "NoRandomSampleError", "Share", "Shares", "Subgroup", "shares"]

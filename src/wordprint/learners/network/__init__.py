"""A feed-forward network on sparse features."""

from wordprint.learners.network.learner import Network

__all__ = ["Network"]

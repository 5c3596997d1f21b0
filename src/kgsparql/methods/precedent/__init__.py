"""The default ranking method."""

from kgsparql.methods.precedent.scorer import PrecedentScorer

__all__ = ["PrecedentScorer"]

"""The method of approvals in related diseases, weighed against terminated trials."""

from kgsparql.methods.precedent.scorer import PrecedentScorer

__all__ = ["PrecedentScorer"]

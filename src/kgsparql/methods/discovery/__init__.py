"""The default method: precedents in similar diseases, and mechanisms in the network of genes."""

from kgsparql.methods.discovery.scorer import DiscoveryScorer

__all__ = ["DiscoveryScorer"]

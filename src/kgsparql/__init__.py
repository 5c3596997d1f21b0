"""Rank drugs for a disease from an RDF knowledge graph."""

"""Identifiers, UMLS semantic types and groups, and lenses."""

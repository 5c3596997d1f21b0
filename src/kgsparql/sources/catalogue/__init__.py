"""Pinned downloads, and the graphs and tables that are built from them."""

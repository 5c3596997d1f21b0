"""The readers of graph files that aren't RDF. Each yields facts."""

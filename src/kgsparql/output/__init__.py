"""Tables, RDF, plots and reports."""

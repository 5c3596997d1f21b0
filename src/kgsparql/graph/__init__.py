"""A store or an endpoint behind one interface. All SPARQL is run here."""

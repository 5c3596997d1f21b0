"""The web service: an app, a JSON API, a SPARQL endpoint, linked data and TRAPI."""

"""The app: the report's pages, made on request, with a search box and evidence on demand."""

from kgsparql.serve.app.routes import router

__all__ = ["router"]

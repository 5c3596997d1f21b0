"""The OpenAPI document as a page. FastAPI's own pages load their scripts from other sites."""

from pathlib import Path
from typing import Any

import jinja2
from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

router = APIRouter(include_in_schema=False)
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
)


def _kind(schema: dict[str, Any]) -> str:
    """A schema's type in a few words."""
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if "enum" in schema:
        return ", ".join(schema["enum"])
    if "anyOf" in schema:
        return " or ".join(_kind(each) for each in schema["anyOf"] if each.get("type") != "null")
    return f"list of {_kind(schema['items'])}" if "items" in schema else schema.get("type", "any")


@router.get("/docs")
@router.get("/api/docs")
def docs(request: Request) -> HTMLResponse:
    """Every route with its parameters, and a form that tries it."""
    page = _TEMPLATES.get_template("api_docs.html")
    return HTMLResponse(page.render(api=request.app.openapi(), kind=_kind))

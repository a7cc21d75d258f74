"""The two web pages. Each is one self-contained document that asks nothing of any other host."""

import base64
import functools
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fastapi.responses import HTMLResponse

from gistnlp.display import escaped
from gistnlp.documents import Format

_FOLDER = Path(__file__).parent / "page"


@functools.cache
def _part(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _page(title: str, body: str, script: str = "") -> HTMLResponse:
    """A page whose Content-Security-Policy allows only its own script and style sheet."""
    style = _part("style.css")
    scripts, styles = (base64.b64encode(hashlib.sha256(part.encode()).digest()).decode() for part in (script, style))
    policy = (
        f"default-src 'none'; script-src 'sha256-{scripts}'; style-src 'sha256-{styles}'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    content = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
{body}
<script type="module">{script}</script>
</html>"""
    return HTMLResponse(content, headers={"Content-Security-Policy": policy})


def front_page(has_model: bool) -> HTMLResponse:
    """The page on which a text is shortened and, if there is a model, a record is predicted."""
    parts = ["model", "gist"] if has_model else ["gist"]
    body = _part("frame.html").replace("<!-- sections -->", "".join(_part(f"{name}.html") for name in parts))
    body = body.replace(
        "<!-- formats -->", "".join(f"<option>{escaped(name)}</option>" for name in Format.list_available())
    )
    return _page("gistnlp", body, "".join(_part(f"{name}.js") for name in ["frame", "result", "files", *parts]))


def reference_page(schema: dict[str, Any]) -> HTMLResponse:
    """Render an OpenAPI schema as an HTML page."""
    sections = []
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            rows = "".join(_keys(operation, schema["components"]["schemas"]))
            table = f"<table><tr><th>Key<th>Type<th>Meaning</tr>{rows}</table>" if rows else ""
            sections.append(f"<h2>{method.upper()} {path}</h2><p>{escaped(operation['description'])}</p>{table}")
    header = '<header><h1>gistnlp API</h1><a href="./">Try it</a> <a href="openapi.json">openapi.json</a></header>'
    return _page("gistnlp API", f'{header}<main class="reference">{"".join(sections)}</main>')


def _keys(operation: dict[str, Any], models: dict[str, Any]) -> Iterator[str]:
    keys = {f"?{parameter['name']}": parameter["schema"] for parameter in operation.get("parameters", [])}
    for content in operation.get("requestBody", {}).get("content", {}).values():
        keys |= models.get(content["schema"].get("$ref", "").rpartition("/")[2], {}).get("properties", {})
    for name, key in keys.items():
        kinds = key.get("enum") or [one["type"] for one in key.get("anyOf", [key]) if one["type"] != "null"]
        yield f"<tr><td><code>{name}</code><td>{' or '.join(kinds)}<td>{escaped(key['description'])}</tr>"

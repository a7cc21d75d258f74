"""Recognising JSON, and telling chat messages from other data."""

from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument, format_named
from gistnlp.documents.formats.code import code_document
from gistnlp.documents.formats.json.messages import chat_document, messages_in
from gistnlp.documents.formats.json.tree import tree_document
from gistnlp.errors import DataError
from gistnlp.files import parse_json
from gistnlp.patterns import deferred

_START = deferred(r"""\s*(?:\{\s*["}]|\[\s*(?:[-"{\[\]\d]|true|false|null))""")


@Format.register("json")
@Format.register("chat")
class Json(Format):
    """JSON, minified or not. A value keeps its keys; in a list of chat messages, a text keeps its role."""

    suffixes, priority = (".json", ".geojson", ".har", ".ipynb"), 80

    def accepts(self, raw: RawDocument) -> bool:
        if not _START.match(raw.opening):
            return False
        try:
            parse_json(raw.text, raw.name)
        except DataError:
            return False
        return True

    def read(self, raw: RawDocument) -> Document:
        try:
            value = parse_json(raw.text, raw.name or "The text")
        except DataError as error:
            if raw.opening.startswith("{") and "}\n{" in raw.opening.replace("\r", ""):  # JSON Lines by another name.
                return format_named("lines").read(raw)
            raw.warnings.append(f"{error} It is read as lines, so what is kept may not be valid JSON.")
            return code_document(raw.text)
        if not raw.text.lstrip().startswith(("[", "{")):
            return code_document(raw.text)
        messages = messages_in(value)
        del value  # It takes several times the memory of the text.
        return chat_document(raw.text, messages) if messages else tree_document(raw.text)

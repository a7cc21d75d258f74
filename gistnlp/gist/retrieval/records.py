"""The documents in a file of JSON Lines."""

import dataclasses
from collections.abc import Callable, Iterator

from gistnlp.documents import Document, Place
from gistnlp.errors import DataError
from gistnlp.files import Row, input_path, json_lines, parse_json


def record_documents(name: str, report: Callable[[DataError], None]) -> Iterator[Document]:
    """The `text` or the `documents` of each record, located at the record's line. A bad record is reported."""
    for line, where in json_lines(input_path(name)):
        try:
            texts = Row(parse_json(line, where), where).titled_texts()
        except DataError as error:
            report(error)
            continue
        places = ((0, Place(line=int(where.rpartition(" ")[2]))),)
        for text, title in texts:
            document = Document.from_text(text)
            yield dataclasses.replace(document, name=name, title=title or document.title, places=places, warnings=())

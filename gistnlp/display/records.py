"""The JSON form of results, shared by the command line and the server."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gistnlp.documents import Document
    from gistnlp.gist import Selection


def selection_record(
    selection: "Selection", documents: Sequence["Document | str"], *, named: bool = False
) -> dict[str, Any]:
    """A selection from `documents` as JSON, with `text`, `spans`, `size`, `original_size` and any `warnings`.

    A span has `document`, `start`, `end` and `score`, and its `line`, `page`, `time` or `section`. If there are several
    documents, or `named` is set, it also has its document's name as `file`, unless that is empty.
    """
    from gistnlp.documents import Document

    located = [Document(one, ()) if isinstance(one, str) else one for one in documents]  # Lines need no blocks.
    spans = []
    for span in selection.spans:
        document = located[span.document]
        record = {"document": span.document, "start": span.start, "end": span.end, "score": round(span.score, 6)}
        file = {"file": document.name} if document.name and (named or len(documents) > 1) else {}
        spans.append(record | file | document.locate(span.start).as_dict())
    result = {"text": selection.text, "spans": spans, "size": selection.size, "original_size": selection.original_size}
    return result | ({"warnings": selection.warnings} if selection.warnings else {})

"""Results as JSON holds them. The command line and the server share these."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gistnlp.documents import Document
    from gistnlp.gist import Selection


def selection_record(
    selection: "Selection", documents: Sequence["Document | str"], *, named: bool = False
) -> dict[str, Any]:
    """`text`, `spans`, `size` and `original_size`, for a selection from `documents`.

    A span has `document`, `start`, `end` and `score`, and its `line`, `page`, `time` or `section`. Where there are
    several documents, or with `named`, it also has the name of its own as `file`, if that has a name.
    """
    from gistnlp.documents import Document

    located = [Document(one, ()) if isinstance(one, str) else one for one in documents]  # Lines need no blocks.
    spans = []
    for span in selection.spans:
        document = located[span.document]
        record = {"document": span.document, "start": span.start, "end": span.end, "score": round(span.score, 6)}
        file = {"file": document.name} if document.name and (named or len(documents) > 1) else {}
        spans.append(record | file | document.locate(span.start).as_dict())
    return {"text": selection.text, "spans": spans, "size": selection.size, "original_size": selection.original_size}

"""A document compressor for LangChain. It needs langchain-core."""

from collections.abc import Sequence

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document

from gistnlp.integrations.offsets import SPANS_KEY, Stretch, as_offset, earlier_stretches
from gistnlp.integrations.settings import GistSettings, Retrieved

__all__ = ["GistCompressor"]


class GistCompressor(GistSettings, BaseDocumentCompressor):
    """Shortens retrieved documents to what answers the query, as in `GistCompressor(tokens=300)`.

    Each document keeps its id and metadata, and gains `gist_spans`. A document is dropped if none of it is kept.
    """

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        return [
            documents[index].model_copy(
                update={"page_content": text, "metadata": documents[index].metadata | {SPANS_KEY: spans}}
            )
            for index, text, spans in self._kept(list(map(_retrieved, documents)), query)
        ]


def _retrieved(document: Document) -> Retrieved:
    text, metadata = document.page_content, document.metadata
    stretches = earlier_stretches(text, metadata)
    whole = Stretch(0, len(text), as_offset(metadata.get("start_index")) or 0)
    return Retrieved(text, metadata, [whole] if stretches is None else stretches)

"""A document compressor for LangChain. It needs langchain-core."""

from collections.abc import Sequence

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document

from gistnlp.integrations.settings import SPANS_KEY, GistSettings

__all__ = ["GistCompressor"]


class GistCompressor(GistSettings, BaseDocumentCompressor):
    """Shortens retrieved documents to what answers the query, as in `GistCompressor(tokens=300)`.

    Each document keeps its id and metadata, and gains `gist_spans`. A document is dropped if none of it is kept.
    """

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        texts, offsets = [one.page_content for one in documents], [one.metadata.get("start_index") for one in documents]
        return [
            documents[index].model_copy(
                update={"page_content": text, "metadata": documents[index].metadata | {SPANS_KEY: spans}}
            )
            for index, text, spans in self._kept(texts, query, offsets)
        ]

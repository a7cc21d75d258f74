"""A node postprocessor for LlamaIndex. It needs llama-index-core."""

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle

from gistnlp.integrations.settings import SPANS_KEY, GistSettings

__all__ = ["GistPostprocessor"]


class GistPostprocessor(GistSettings, BaseNodePostprocessor):
    """Shortens retrieved nodes to what answers the query, as in `GistPostprocessor(tokens=300)`.

    Each node keeps its id, score and metadata, and gains `gist_spans`, which is hidden from the LLM and the embedding
    model. A node is dropped if none of it is kept. A node without text, such as an image, passes through. The index's
    own nodes are not changed.
    """

    @classmethod
    def class_name(cls) -> str:
        return "GistPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        texts = [one.node.get_content(MetadataMode.NONE) for one in nodes]
        offsets = [getattr(one.node, "start_char_idx", None) for one in nodes]
        results = {index: nodes[index] for index, text in enumerate(texts) if not text}
        for index, text, spans in self._kept(texts, query_bundle.query_str if query_bundle else None, offsets):
            results[index] = nodes[index].model_copy(deep=True)
            node = results[index].node
            node.set_content(text)
            node.metadata[SPANS_KEY] = spans
            node.excluded_llm_metadata_keys.append(SPANS_KEY)
            node.excluded_embed_metadata_keys.append(SPANS_KEY)
        return [results[index] for index in sorted(results)]

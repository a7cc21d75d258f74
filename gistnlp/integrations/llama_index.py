"""A node postprocessor for LlamaIndex. It needs llama-index-core."""

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import BaseNode, ImageNode, MetadataMode, NodeWithScore, QueryBundle

from gistnlp.integrations.offsets import SPANS_KEY, Stretch, as_offset, earlier_stretches
from gistnlp.integrations.settings import GistSettings, Retrieved

__all__ = ["GistPostprocessor"]

_MEDIA = ("image", "audio", "video")


class GistPostprocessor(GistSettings, BaseNodePostprocessor):
    """Shortens retrieved nodes to what answers the query, as in `GistPostprocessor(tokens=300)`.

    Each node keeps its id, score and metadata, and gains `gist_spans`, which is hidden from the LLM and the embedding
    model. A node is dropped if none of it is kept. An image, and a node without text, pass through. The index's
    own nodes are not changed.
    """

    @classmethod
    def class_name(cls) -> str:
        return "GistPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        retrieved = [_retrieved(one.node) for one in nodes]
        results = {index: nodes[index] for index, one in enumerate(retrieved) if not one.text}
        for index, text, spans in self._kept(retrieved, query_bundle.query_str if query_bundle else None):
            # A shallow copy, because a node may hold a retriever or a lock, which cannot be copied.
            node = nodes[index].node.model_copy()
            node.set_content(text)
            node.metadata = node.metadata | {SPANS_KEY: spans}
            node.excluded_llm_metadata_keys = list(dict.fromkeys([*node.excluded_llm_metadata_keys, SPANS_KEY]))
            node.excluded_embed_metadata_keys = list(dict.fromkeys([*node.excluded_embed_metadata_keys, SPANS_KEY]))
            results[index] = nodes[index].model_copy(update={"node": node})
        return [results[index] for index in sorted(results)]


def _retrieved(node: BaseNode) -> Retrieved:
    has_media = isinstance(node, ImageNode) or any(getattr(node, f"{kind}_resource", None) for kind in _MEDIA)
    text = "" if has_media else node.get_content(MetadataMode.NONE)
    stretches = earlier_stretches(text, node.metadata)
    return Retrieved(text, node.metadata, _stretches(node, text) if stretches is None else stretches)


def _stretches(node: BaseNode, text: str) -> list[Stretch]:
    start, end = (as_offset(getattr(node, name, None)) for name in ("start_char_idx", "end_char_idx"))
    if start is None:
        return [Stretch(0, len(text), 0)]
    if node.parent_node is not None:  # The hierarchical parser counts from the start of a node's parent.
        return []
    sentence = node.metadata.get("original_text")
    if isinstance(sentence, str) and sentence != text:  # The text is now the window around that sentence.
        at = text.find(sentence)
        return [Stretch(at, at + len(sentence), start)] if text.count(sentence) == 1 else []
    return [Stretch(0, len(text), start)] if end in (None, start + len(text)) else []

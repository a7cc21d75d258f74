import asyncio

import pytest

from gistnlp.errors import ConfigurationError
from tests.serving.support import Overlap, example, overlap_gist

SOURCE = "It rains all day. The sky is grey.\n\nThe bus is red. Tickets cost nine euros. It is late."
QUESTION, ANSWER = "What do tickets cost?", "Tickets cost nine euros."
SECOND = SOURCE.index("The bus")


@pytest.fixture(autouse=True)
def _no_tracing(monkeypatch):
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")


def test_langchain_keeps_metadata_and_source_offsets():
    pytest.importorskip("langchain_core")
    from langchain_core.documents import BaseDocumentCompressor, Document

    from gistnlp.integrations.langchain import GistCompressor

    metadata = {"source": "a.txt", "start_index": SECOND}
    documents = [Document(SOURCE[:SECOND]), Document(SOURCE[SECOND:], id="b", metadata=dict(metadata))]
    compressor = GistCompressor(words=4, gist=overlap_gist())
    assert isinstance(compressor, BaseDocumentCompressor)
    (kept,) = asyncio.run(compressor.acompress_documents(documents, QUESTION))
    (span,) = kept.metadata.pop("gist_spans")
    assert (kept.id, kept.page_content, kept.metadata) == ("b", ANSWER, metadata)
    assert SOURCE[span["start"] : span["end"]] == ANSWER
    assert (documents[1].page_content, documents[1].metadata) == (SOURCE[SECOND:], metadata)
    assert compressor.compress_documents([], QUESTION) == []
    with pytest.raises(ConfigurationError, match="budget"):
        GistCompressor()


def test_llama_index_keeps_metadata_and_source_offsets_and_shows_the_model_neither_span_nor_cut_text():
    pytest.importorskip("llama_index.core")
    from llama_index.core.schema import ImageNode, MetadataMode, NodeWithScore, TextNode

    from gistnlp.integrations.llama_index import GistPostprocessor

    node = TextNode(text=SOURCE[SECOND:], id_="b", start_char_idx=SECOND, metadata={"file": "a.txt"})
    nodes = [NodeWithScore(node=one, score=0.5) for one in (TextNode(text=SOURCE[:SECOND]), node, ImageNode())]
    kept, image = GistPostprocessor(words=4, gist=overlap_gist()).postprocess_nodes(nodes, query_str=QUESTION)
    (span,) = kept.metadata["gist_spans"]
    assert (kept.node_id, kept.score, image) == ("b", 0.5, nodes[2])
    assert kept.node.get_content(MetadataMode.LLM) == f"file: a.txt\n\n{ANSWER}"
    assert SOURCE[span["start"] : span["end"]] == ANSWER
    assert (node.text, node.metadata, node.excluded_llm_metadata_keys) == (SOURCE[SECOND:], {"file": "a.txt"}, [])


@pytest.mark.parametrize(("heading", "package"), [("LangChain", "langchain_core"), ("LlamaIndex", "llama_index.core")])
def test_the_manuals_adapters_run_as_shown(heading, package, capsys, monkeypatch):
    pytest.importorskip(package)
    monkeypatch.setattr("gistnlp.gist.gist.bundled_scorer", lambda reads_question: Overlap())
    exec(example(heading), {})
    assert capsys.readouterr().out == "The landlord pays for repairs.\n"

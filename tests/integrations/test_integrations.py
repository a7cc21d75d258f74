import asyncio
import re
import threading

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


def langchain_cut(documents, query=QUESTION, **settings):
    from gistnlp.integrations.langchain import GistCompressor

    return GistCompressor(gist=overlap_gist(), **settings).compress_documents(documents, query)


def llama_cut(nodes, **settings):
    from llama_index.core.schema import NodeWithScore

    from gistnlp.integrations.llama_index import GistPostprocessor

    scored = [one if isinstance(one, NodeWithScore) else NodeWithScore(node=one) for one in nodes]
    return GistPostprocessor(gist=overlap_gist(), **settings).postprocess_nodes(scored, query_str=QUESTION)


def located(results, source):
    """The texts of the spans that have offsets, which must be right."""
    spans = [span for one in results for span in one.metadata["gist_spans"] if "start" in span]
    assert [source[span["start"] : span["end"]] for span in spans] == [span["text"] for span in spans]
    return [span["text"] for span in spans]


@pytest.mark.parametrize("start", [SECOND, float(SECOND), str(SECOND), f"{SECOND}.0", -1, "", float("nan"), None])
def test_offsets_survive_a_vector_store_and_a_second_compressor(start):
    Document = pytest.importorskip("langchain_core.documents").Document
    once = langchain_cut([Document(SOURCE[SECOND:], metadata={"start_index": start})], words=7, keep="late")
    assert once[0].page_content == f"{ANSWER} It is late."
    source = SOURCE if str(start).startswith(str(SECOND)) else SOURCE[SECOND:]
    assert located(langchain_cut(once, words=4), source) == [ANSWER]


def test_a_threshold_keeps_the_best_sentence_and_a_long_query_is_borne():
    Document = pytest.importorskip("langchain_core.documents").Document
    for query in (f"{QUESTION} {'Be brief. ' * 300}", f"{'Be brief. ' * 300}{QUESTION}", f"{'x' * 9000} {QUESTION}"):
        assert [one.page_content for one in langchain_cut([Document(SOURCE)], query, threshold=1)] == [ANSWER]
    assert langchain_cut([Document(SOURCE)], threshold=1, at_least=0) == []


def test_titles_count_in_ranking():
    Document = pytest.importorskip("langchain_core.documents").Document
    from gistnlp.integrations.langchain import GistCompressor

    plans = {"Basic": "It costs nine euros a month.", "Family": "It costs thirty euros a month."}
    documents = [Document(text, metadata={"title": f"{name} plan"}) for name, text in plans.items()]
    for name, text in plans.items():
        kept = GistCompressor(threshold=1).compress_documents(documents, f"What does the {name} plan cost?")
        assert [one.page_content for one in kept] == [text]


def test_llama_indexs_parsers_give_no_wrong_offsets():
    pytest.importorskip("llama_index.core")
    from llama_index.core import Document, node_parser
    from llama_index.core.postprocessor import MetadataReplacementPostProcessor
    from llama_index.core.schema import NodeWithScore

    source = " ".join(f"Stop {number} is quiet." for number in range(40)) + f" {ANSWER} It is late. We go home."
    split = lambda text: re.findall(r"[^.]+\. ?", text)  # noqa: E731
    sentences = node_parser.SentenceWindowNodeParser.from_defaults(split, 2)([Document(text=source)])
    scored = [NodeWithScore(node=one) for one in sentences]
    windows = MetadataReplacementPostProcessor(target_metadata_key="window").postprocess_nodes(scored)
    assert [located(llama_cut([one], threshold=0.9), source) for one in windows[39:42]] == [[], [ANSWER], []]
    sizes = {
        str(size): node_parser.TokenTextSplitter(chunk_size=size, chunk_overlap=0, tokenizer=str.split)
        for size in (60, 20)
    }
    nodes = node_parser.HierarchicalNodeParser(node_parser_ids=list(sizes), node_parser_map=sizes)(
        [Document(text=source)]
    )
    assert located(llama_cut(llama_cut(nodes, ratio=0.5), threshold=0.9), source) == [ANSWER]


def test_pictures_pass_through_and_nodes_need_not_be_copyable():
    schema = pytest.importorskip("llama_index.core.schema")
    picture = schema.ImageNode(text="A bus. It is red.", image="aGk=")
    node = schema.IndexNode(text=SOURCE, index_id="a", obj=threading.Lock(), metadata={"lock": threading.Lock()})
    first, second = llama_cut([picture, node], words=4)
    assert (first.node is picture, second.text, node.text, list(node.metadata)) == (True, ANSWER, SOURCE, ["lock"])

"""Documents over HTTP: as objects, as files, and reranked."""

import json
import sys
from pathlib import Path

import pytest

pytest.importorskip("fastapi")

from gistnlp import registry
from gistnlp.documents import Format
from gistnlp.gist import Gist
from gistnlp.serving import Limits
from tests.documents.files import pdf
from tests.serving.support import call, example, overlap_gist, running

QUESTION, ANSWER = "What do tickets cost?", "Tickets cost nine euros."
TEXTS = ["It rains a lot.", f"The bus is red. {ANSWER}", "Tickets are blue. They are small."]
AS_FILE = {"Content_Type": "application/octet-stream"}
SWAHILI = "Maktaba ya mji itafungwa mwezi wa tatu kwa sababu paa lake limekuwa likivuja kwa miaka miwili. " * 2


@pytest.fixture(scope="module")
def port():
    with running(overlap_gist()) as port:
        yield port


def test_compress_takes_a_record_and_reports_on_each_document(port, command, monkeypatch):
    documents = [TEXTS[0], {"title": "Fares", "text": TEXTS[1], "id": "b", "url": "x"}]
    record = {"id": 7, "documents": documents, "question": QUESTION, "answers": ["nine"]}
    status, reply = call(port, "/compress", record | {"words": 5})
    first, second = reply.pop("documents")
    assert (status, first["text"], first["warnings"]) == (200, "", [])
    assert second == {"id": "b", "title": "Fares", "text": ANSWER, "score": pytest.approx(1, abs=0.01), "warnings": []}
    monkeypatch.setattr(Gist, "load", lambda *arguments: overlap_gist())
    Path("a.jsonl").write_text(json.dumps(record))
    printed = json.loads(command("compress", "a.jsonl", "--words", 5, "--format", "json")[1])
    assert reply.items() <= printed.items()
    assert call(port, "/compress", {"text": TEXTS[1], "query": QUESTION, "words": 4})[1]["text"] == ANSWER


def test_an_uploaded_file_is_cut_as_the_command_cuts_it(port, command):
    pytest.importorskip("pypdfium2")
    pages = [[(700, 10, "The council voted to replace its diesel ferries.")], "0 0 99 99 re f", [(700, 10, TEXTS[1])]]
    Path("a.pdf").write_bytes(pdf(pages))
    read = call(port, "/read?name=a.pdf", Path("a.pdf").read_bytes(), **AS_FILE)[1]
    assert [place["page"] for place in read["places"]][-1] == 3
    assert TEXTS[1] in [read["text"][block["start"] : block["end"]] for block in read["blocks"]]
    printed = json.loads(command("compress", "a.pdf", "--words", 9, "--format", "json")[1])
    assert printed.get("warnings", []) == read["warnings"]
    for entry in (read, {"file_id": read["file_id"]}):
        reply = call(port, "/compress", {"documents": [entry], "words": 9})[1]
        assert (reply.pop("documents")[0]["warnings"], reply) == (read["warnings"], printed)
    assert call(port, "/compress", {"documents": [read | {"text": "Edited."}], "words": 9})[1]["text"] == "Edited."


def test_a_file_is_held_only_for_a_while_and_within_a_limit():
    def status_of(file_id, count=1):
        return call(port, "/compress", {"documents": [{"file_id": file_id}] * count, "words": 1})[0]

    with running(overlap_gist(), limits=Limits(max_bytes=200)) as port:
        first, second = (call(port, "/read", b"Word. " * 30, **AS_FILE)[1]["file_id"] for _ in range(2))
        assert [status_of(first), status_of(second), status_of(second, 2), status_of("guess")] == [410, 200, 422, 410]
    with running(overlap_gist(), limits=Limits(hold_seconds=0)) as port:
        assert status_of(call(port, "/read", b"Word.", **AS_FILE)[1]["file_id"]) == 410


def test_warnings_are_in_every_reply(port):
    for path, keys in [("/compress", {"words": 9}), ("/highlight", {}), ("/keywords", {})]:
        assert "English" in call(port, path, {"text": SWAHILI} | keys)[1]["warnings"][0]
    assert "Windows-1252" in call(port, "/read", "Un café.".encode("cp1252"), **AS_FILE)[1]["warnings"][0]


def test_the_format_can_be_named(port):
    pytest.importorskip("lxml")
    page = "<meta charset=latin1><p>Only <i>café</i>.</p><script>hidden()</script>"
    reply = call(port, "/compress", {"text": page, "ratio": 1, "input_format": "html"})[1]
    assert ("café" in reply["text"], "hidden" in reply["source"]) == (True, False)
    assert call(port, "/read?name=a.html&input_format=text", page.encode(), **AS_FILE)[1]["text"] == page
    for name, message in [("htm", "Did you mean 'html'"), ("pdf", "PDF")]:
        assert message in call(port, "/keywords", {"text": page, "input_format": name})[1]["detail"]


def test_a_plugins_format_reads_uploads(port, monkeypatch):
    Path("shouting.py").write_text(
        "from gistnlp.documents import Document, Format\n"
        "@Format.register('shout')\n"
        "class Shout(Format):\n"
        "    suffixes = ('.shout',)\n"
        "    def read(self, raw): return Document.from_text(raw.text.upper())\n"
    )
    monkeypatch.setitem(registry._REGISTRIES, Format, dict(Format._registry()))
    monkeypatch.syspath_prepend(Path.cwd())
    __import__("shouting")
    assert call(port, "/read?name=a.shout", b"Hello.", **AS_FILE)[1]["text"] == "HELLO."
    del sys.modules["shouting"]


def test_rerank_orders_and_prunes(port):
    body = {"model": "any", "query": QUESTION, "documents": [TEXTS[0], {"text": TEXTS[1]}, TEXTS[2]], "priority": 1}
    results = call(port, "/v1/rerank", body)[1]["results"]
    assert results == [
        {"index": index, "relevance_score": pytest.approx((held + 0.01) / 2.02)}
        for index, held in [(1, 2), (2, 1), (0, 0)]
    ]
    for keys, pruned in [
        ({"threshold": 0.4}, [ANSWER, "Tickets are blue.", ""]),
        ({"words": 4, "top_n": 2}, [ANSWER, ""]),
    ]:
        assert [one["pruned_text"] for one in call(port, "/v2/rerank", body | keys)[1]["results"]] == pruned
    assert call(port, "/v1/rerank", body | {"documents": [], "words": 4})[1]["results"] == []
    reply = call(port, "/v1/rerank", body | {"query": "Please. " * 300 + QUESTION})[1]
    assert (reply["results"][0]["index"], "too long" in reply["meta"]["warnings"][0]) == (1, True)
    for keys in ({"query": " "}, {"documents": [{"body": "a"}]}, {"treshold": 0.5}, {"top_n": -1}):
        assert call(port, "/v1/rerank", body | keys)[0] == 422


def test_coheres_own_clients(port, capsys):
    cohere = pytest.importorskip("cohere")
    address = f"http://127.0.0.1:{port}"
    with cohere.Client("unused", base_url=address) as client:
        documents = [{"name": "Note", "body": text} for text in TEXTS]
        (best,) = client.rerank(query=QUESTION, documents=documents, rank_fields=["name", "body"], top_n=1).results
        (echoed, *_) = client.rerank(query=QUESTION, documents=TEXTS, return_documents=True).results
    assert (best.index, echoed.document.text) == (1, TEXTS[1])
    exec(example("Reranking", "serving").replace("http://127.0.0.1:8000", address), {})
    assert capsys.readouterr().out == "1 The landlord pays for repairs.\n"


def test_llama_indexs_reranker_for_jina(port):
    jina = pytest.importorskip("llama_index.postprocessor.jinaai_rerank")
    from llama_index.core.schema import NodeWithScore, TextNode

    reranker = jina.JinaRerank(api_key="unused", base_url=f"http://127.0.0.1:{port}/v1", top_n=2)
    found = reranker.postprocess_nodes([NodeWithScore(node=TextNode(text=text)) for text in TEXTS], query_str=QUESTION)
    assert [one.text for one in found] == TEXTS[1:]

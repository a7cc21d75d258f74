import gzip
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers

pytest.importorskip("fastapi")
pytest.importorskip("uvicorn")

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.gist import Gist
from gistnlp.serving import Limits
from gistnlp.serving.access import is_loopback
from tests.serving.support import RELEASED, Overlap, call, overlap_gist, running
from tests.support import ROOT, dialogue

FERRY = ROOT / "fixtures" / "texts" / "ferry.txt"
TEXT = FERRY.read_text()
ASKED = {"text": "The bus is red. Tickets cost nine euros. It rains.", "question": "What do tickets cost?", "words": 4}


@pytest.fixture(scope="module")
def port():
    with running(overlap_gist(), limits=Limits(max_bytes=20_000, pattern_seconds=0.3)) as port:
        yield port


@pytest.mark.parametrize(
    ("name", "keys", "flags"),
    [
        ("compress", {"words": 30, "keep": r"\$\d+"}, ["--words", 30, "--keep", r"\$\d+"]),
        ("compress", {"ratio": 0.3, "unit": "sentence"}, ["--ratio", 0.3, "--unit", "sentence"]),
        ("highlight", {}, []),
        ("keywords", {"top": 3}, ["--top", 3]),
    ],
)
def test_replies_are_what_the_commands_print(port, command, name, keys, flags):
    printed = json.loads(command(name, FERRY, "--format", "json", *flags)[1])
    assert call(port, f"/{name}", {"text": TEXT, **keys}) == (200, printed)
    assert call(port, f"/{name}", {"text": [TEXT] * 2, "id": 7, **keys}) == (200, [{"id": 7} | printed] * 2)


def test_documents_share_one_budget(port):
    body = {"documents": ["It rains a lot.", ASKED["text"]], "question": ASKED["question"], "words": 4}
    status, reply = call(port, "/compress", body)
    assert (status, reply["text"], reply["size"], reply["original_size"]) == (200, "Tickets cost nine euros.", 4, 14)
    assert [(span["document"], span["start"], span["end"]) for span in reply["spans"]] == [(1, 16, 40)]


def test_tokens_are_counted_by_the_servers_tokenizer(command):
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()  # A full stop is a token of its own.
    tokenizer.save("words.json")
    with running(overlap_gist(), tokenizer="words.json") as port:
        in_tokens, in_words = (
            call(port, "/compress", body)[1] for body in (ASKED | {"words": None, "tokens": 5}, ASKED)
        )
    assert (in_tokens["text"], in_tokens["size"], in_tokens["original_size"]) == ("Tickets cost nine euros.", 5, 13)
    assert (in_words["size"], in_words["original_size"]) == (4, 10)
    status, _, errors = command("serve", "--port", 0, "--tokenizer", "absent.json")
    assert (status, "absent.json" in errors) == (2, True)


@pytest.mark.parametrize("text", ["", "Half an emoji \ud83d stays.", "<b>\x00 𝒳</b>"])
def test_any_text_comes_back_as_it_was(port, text):
    assert call(port, "/compress", {"text": text, "ratio": 1})[1]["text"] == text


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"words": 5}, "text or documents"),
        ({"text": "a", "documents": ["b"], "words": 5}, "text or documents"),
        ({"text": "a"}, "budget"),
        ({"text": 3, "words": 5}, "text: Input should be a string or a list"),
        ({"documents": ["a", None], "words": 5}, "documents[1]"),
        ({"text": "a", "words": "5"}, "words"),
        ({"text": "a", "words": True}, "words"),
        ({"text": "a", "ratio": float("nan")}, "ratio"),
        ({"text": "a", "ratoi": 0.5}, "ratoi"),
        ({"text": "a", "threshold": 0.5}, "threshold needs a question"),
        ({"text": "a", "words": 5, "unit": "line"}, "unit"),
        ({"text": "a", "words": 5, "keep": "("}, "keep: '(' is not a regular expression"),
        ({"text": "a", "words": 5, "keep": "a{99999999999}"}, "keep"),
        ({"text": "a" * 60 + "! It ends.", "words": 1, "keep": "(a|aa)+$"}, "keep: matching took too long"),
        ({"text": "a", "words": 5, "keep": "((a{999}){999}){999}"}, "is too large"),
        ({"text": "a", "words": 5, "keep": "(" * 40 + "a" + ")+" * 40}, "is too large"),
        ({"text": "a", "tokens": 5, "tokenizer": "tokenizer.json"}, "the server's option --tokenizer"),
        ({"text": "a", "words": 5, "model": "model.tar.gz"}, "the server's option --model"),
        (["a"], "a JSON object"),
        ('{"text": ', "not JSON"),
    ],
)
def test_a_bad_request_is_told_its_field(port, body, named):
    status, reply = call(port, "/compress", body)
    assert status == 422
    assert named in reply["detail"]


_VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=9), st.lists)
_KEYS = st.sampled_from(["text", "documents", "question", "words", "ratio", "threshold", "unit", "top", "id"])


@given(st.sampled_from(["/compress", "/highlight", "/keywords"]), st.dictionaries(_KEYS, _VALUES, max_size=2))
def test_no_body_is_a_server_error(port, path, keys):
    assert call(port, path, {"text": "A dog barks."} | keys)[0] in (200, 422)


def test_a_form_is_told_to_send_json(port):
    status, reply = call(port, "/keywords", {"text": "a"}, Content_Type="application/x-www-form-urlencoded")
    assert (status, "Content-Type: application/json" in reply["detail"]) == (422, True)


def test_a_file_is_read_from_the_body_and_never_from_its_name(port):
    Path("secret.txt").write_text("Not this.")
    path, kind = f"/read?name={Path('secret.txt').resolve()}", {"Content_Type": "application/octet-stream"}
    assert call(port, path, "Café au lait.".encode("utf-16"), **kind)[1]["text"] == "Café au lait."
    assert call(port, path, b"", **kind)[1]["text"] == ""
    assert call(port, "/read?name=a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), **kind)[0] == 422
    assert (
        "20,000 characters" in call(port, "/read?name=a.txt.gz", gzip.compress(b"word " * 10_000), **kind)[1]["detail"]
    )


def reply_to_headers(port, length):
    """What the server says to a request whose body never comes."""
    with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
        connection.sendall(b"POST /compress HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length)
        return connection.recv(999)


def test_a_large_request_is_refused_before_it_is_read(port):
    assert reply_to_headers(port, 20_001).startswith(b"HTTP/1.1 413")
    status, reply = call(port, "/compress", iter([b" " * 9000] * 3))  # In chunks, with no stated length.
    assert (status, "20,000 bytes" in reply["detail"]) == (413, True)


def test_a_stalled_upload_gives_up_its_place():
    with running(overlap_gist(), limits=Limits(max_requests=1, upload_seconds=0.3)) as port:
        assert reply_to_headers(port, 10).startswith(b"HTTP/1.1 408")
        assert call(port, "/compress", ASKED)[0] == 200


def test_overload_gets_503_and_the_rest_are_answered():
    scorer = Overlap()
    scorer.gate.clear()
    with running(Gist(scorer), limits=Limits(max_requests=2, threads=2)) as port, ThreadPoolExecutor(2) as clients:
        waiting = [clients.submit(call, port, "/compress", ASKED) for _ in range(2)]
        assert all(scorer.entered.acquire(timeout=30) for _ in waiting)
        assert (call(port, "/compress", ASKED)[0], call(port, "/health")[0]) == (503, 200)
        scorer.gate.set()
        assert [one.result()[1]["text"] for one in waiting] == ["Tickets cost nine euros."] * 2
        assert call(port, "/compress", ASKED)[0] == 200


def test_many_clients_get_the_answers_of_the_library(port):
    texts = [TEXT[start:] for start in range(0, 320, 10)]
    with ThreadPoolExecutor(16) as clients:
        replies = clients.map(lambda text: call(port, "/compress", {"text": text, "ratio": 0.3})[1]["text"], texts)
    assert list(replies) == Gist.load().compress(texts, ratio=0.3)


def test_without_a_key_other_sites_are_kept_out(port):
    for headers, status in [
        ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": f"127.0.0.1.example:{port}"}, 403),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": f"http://127.0.0.1:{port + 1}"}, 403),
        ({"Origin": "null"}, 403),
        # Behind a proxy on this machine. The other addresses are those that RFC 5737 and RFC 3849 keep for examples.
        ({"X_Forwarded_For": "203.0.113.7"}, 403),
        ({"X_Forwarded_For": "127.0.0.1, 203.0.113.7"}, 403),
        ({"X_Forwarded_For": "203.0.113.7, 127.0.0.1"}, 403),
        ({"X_Real_IP": "203.0.113.7"}, 403),
        ({"Forwarded": 'proto=https;For="[2001:db8::1]:4711"'}, 403),
        ({"X_Forwarded_Host": "gist.example"}, 403),
        ({"Via": "1.1 proxy"}, 403),
        ({"Origin": "https://site.example", "Sec_Fetch_Site": "same-origin"}, 403),
        ({"Host": "localhost:8443", "Origin": "https://localhost:8443", "X_Forwarded_For": "::1", "Via": "2 p"}, 200),
        ({"Forwarded": 'for="[::1]:5";host=localhost', "Origin": "https://localhost"}, 200),
        ({"Origin": "https://localhost:8443", "Sec_Fetch_Site": "same-origin"}, 200),
    ]:
        assert call(port, "/compress", ASKED, **headers)[0] == status, headers


def test_with_a_key_only_the_static_pages_are_open():
    with running(overlap_gist(), api_key="sesame") as port:
        for key, status in [("Bearer sesame", 200), ("Bearer sesam", 401), ("sesame", 401), ("Bearer é", 401)]:
            assert call(port, "/compress", ASKED, Authorization=key, Host="gist.example")[0] == status
        assert [call(port, path)[0] for path in ("/", "/health", "/docs", "/model")] == [200, 200, 200, 401]


def test_another_host_needs_a_key(command, monkeypatch):
    monkeypatch.delenv("GISTNLP_API_KEY", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *arguments, **options: pytest.fail("a port was opened"))
    status, _, errors = command("serve", "--host", "0.0.0.0")
    assert (status, "GISTNLP_API_KEY" in errors) == (2, True)
    hosts = ["LocalHost", "127.0.0.2", "::1", "", "::", "localhost.example"]
    assert list(map(is_loopback, hosts)) == [True, True, True, False, False, False]


def test_a_port_in_use_is_named(command, port):
    status, _, errors = command("serve", "--port", port)
    assert (status, f"port {port}" in errors) == (2, True)


def test_the_reference_lists_every_key_and_names_no_other_host(port):
    page, schema = call(port, "/docs")[1], call(port, "/openapi.json")[1]
    assert set(schema["paths"]) == {
        "/compress",
        "/highlight",
        "/keywords",
        "/read",
        "/health",
        "/v1/rerank",
        "/v2/rerank",
    }
    assert all(
        f"<code>{key}</code>" in page for key in schema["components"]["schemas"]["CompressRequest"]["properties"]
    )
    assert not re.search(r"https?:", page + call(port, "/")[1])


def test_an_archive_predicts_as_its_predictor_does():
    archive = RELEASED / "dial2desc.tar.gz"
    records = [dialogue("is there a dog", "yes") | {"id": "a"}, dialogue("is it red", "no")]
    expected = gistnlp.Predictor.from_path(archive).predict_batch_json(records)
    with running(overlap_gist(), load_archive(archive)) as port:
        assert call(port, "/predict", records) == (200, expected)
        assert "copy_weights" in call(port, "/predict?attention=true", records[0])[1]
        status, reply = call(port, "/predict", [records[0], {"turns": [{"text": 3}]}])
        assert (status, "record 2, turn 1: the field 'text'" in reply["detail"]) == (422, True)
        assert call(port, "/predict", "3")[0] == 422


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_finishes_the_request_in_hand_and_torch_is_never_loaded():
    program = "import sys; from gistnlp.commands import main; sys.exit(main() or 'torch' in sys.modules)"
    arguments = [sys.executable, "-c", program, "serve", "--port", "0"]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "GISTNLP_API_KEY": ""}
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            body = json.dumps({"text": TEXT, "words": 30}).encode()

            def slowly():
                yield body[:9]
                assert call(port, "/health")[0] == 200
                server.send_signal(signal.SIGTERM)
                time.sleep(0.4)
                yield body[9:]

            assert call(port, "/compress", slowly())[1]["text"] == Gist.load().compress(TEXT, words=30)
            assert server.wait(30) == 0
        finally:
            server.kill()

"""No upload, and no client that stalls or goes, keeps the server from answering others or from stopping."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError
from pathlib import Path

import pytest

pytest.importorskip("fastapi")

from gistnlp.gist import Gist
from gistnlp.serving import Limits
from tests.serving.support import Overlap, call, overlap_gist, running

ASKED = {"text": "The bus is red. Tickets cost nine euros. It rains.", "question": "What do tickets cost?", "words": 4}
AS_FILE = {"Content_Type": "application/octet-stream"}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and needs the memory limit")

# Stands in for a parser that a file sends into a loop, or makes hungry. The reader's process imports it as it starts.
PARSER = """
import os, time
from gistnlp.documents import reading

def parse(data, name, *arguments, read=reading.document_from_bytes, **options):
    if data == b"hungry":
        bytearray(2_000_000_000)
    if data == b"crash":
        os.abort()
    if data == b"endless":
        open("reader.new", "w").write(str(os.getpid()))
        os.rename("reader.new", "reader")
        time.sleep(300)
    return read(data, name, *arguments, **options)

reading.document_from_bytes = parse
"""


@pytest.fixture
def bad_parser(monkeypatch):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(PARSER)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([os.path.abspath("site"), *filter(None, sys.path)]))


def sent(port, path, body, length=None):
    connection = socket.create_connection(("127.0.0.1", port), timeout=30)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    connection.sendall(f"{head}Content-Length: {length or len(body)}\r\n\r\n".encode() + body)
    return connection


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def readers_process():
    wait_for(Path("reader").exists)
    return Path("/proc", Path("reader").read_text())


@on_linux
def test_reading_has_limits_and_a_crash_is_only_that_files(bad_parser):
    with running(overlap_gist()) as port:
        for body in (b"hungry", b"crash"):
            status, reply = call(port, "/read?name=a.txt", body, **AS_FILE)
            assert (status, "a.txt is damaged, or needs over 600 MB" in reply["detail"]) == (422, True)
        assert call(port, "/read", b"Fine.", **AS_FILE)[1]["text"] == "Fine."
    with running(overlap_gist(), limits=Limits(read_seconds=0.2)) as port:
        assert "a.txt took over 0.2 seconds" in call(port, "/read?name=a.txt", b"endless", **AS_FILE)[1]["detail"]


@on_linux
def test_a_slow_file_blocks_no_one_and_is_dropped_with_its_client(bad_parser):
    with running(overlap_gist(), limits=Limits(threads=1, read_seconds=200)) as port:
        with sent(port, "/read", b"endless"):
            process = readers_process()
            assert (call(port, "/compress", ASKED)[0], process.exists()) == (200, True)
        wait_for(lambda: not process.exists())


@on_linux
def test_sigterm_waits_for_neither_a_slow_file_nor_a_stalled_upload(bad_parser):
    program = """if True:
        from gistnlp.serving import Limits, create_app, listen, serve
        listener = listen("127.0.0.1", 0, None)
        print(listener.getsockname()[1], flush=True)
        serve(create_app(limits=Limits(read_seconds=200, upload_seconds=200, stop_seconds=0.1)), listener)"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as server:
        try:
            port = int(server.stdout.readline())
            with sent(port, "/compress", b"{", 99) as stalled, sent(port, "/read", b"endless") as slow:
                process = readers_process()
                server.send_signal(signal.SIGTERM)
                assert (server.wait(30), process.exists()) == (0, False)
                assert [one.recv(12) for one in (stalled, slow)] == [b"HTTP/1.1 408", b"HTTP/1.1 503"]
        finally:
            server.kill()


def test_stalled_uploads_take_no_slot_and_the_oldest_is_dropped():
    with running(overlap_gist(), limits=Limits(max_requests=2)) as port, contextlib.ExitStack() as stack:
        stalled = []
        for path in ["/compress", "/read"] * 4:
            stalled.append(stack.enter_context(sent(port, path, b"{", 99)))
            assert call(port, "/compress", ASKED)[0] == 200
        assert stalled[0].recv(12) == b"HTTP/1.1 408"


def test_queued_work_is_dropped_with_its_client():
    scorer = Overlap()
    scorer.gate.clear()
    body = json.dumps(ASKED).encode()
    with (
        running(Gist(scorer), limits=Limits(threads=1, max_requests=2)) as port,
        sent(port, "/compress", body) as first,
    ):
        assert scorer.entered.acquire(timeout=30)
        with sent(port, "/compress", body):
            wait_for(lambda: call(port, "/compress", "{")[0] == 503)
        wait_for(lambda: call(port, "/compress", "{")[0] == 422)
        scorer.gate.set()
        assert (first.recv(12), call(port, "/compress", ASKED)[0]) == (b"HTTP/1.1 200", 200)
    assert [scorer.entered.acquire(blocking=False) for _ in range(2)] == [True, False]


def test_running_work_stops_when_its_client_goes():
    started, stopped, real = threading.Event(), threading.Event(), Gist.load()

    class Endless(Overlap):
        def score(self, documents, question=None):
            with contextlib.suppress(CancelledError):
                wait_for(lambda: started.set() or not real.scored(documents))
            stopped.set()
            raise CancelledError

    with running(Gist(Endless())) as port:
        with sent(port, "/compress", json.dumps(ASKED).encode()):
            assert started.wait(30)
        assert stopped.wait(20)


def form(*parts):
    heads = [f'--b\r\nContent-Disposition: form-data; name="f"{name}\r\n\r\n{text}\r\n' for name, text in parts]
    return "".join([*heads, "--b--\r\n"])


def test_a_form_gives_its_one_file_and_never_its_envelope():
    file, field = ('; filename="a.html"', "<p>Only <b>this</b>.</p>"), ("", "A field.")
    with running(overlap_gist()) as port:
        read = lambda body, kind="form-data; boundary=b": call(port, "/read", body, Content_Type=f"multipart/{kind}")  # noqa: E731
        assert re.sub(r"[*\n]", "", read(form(field, file))[1]["text"]) == "Only this."
        assert [read(form(*parts))[0] for parts in ([field], [file, file])] == [422, 422]
        assert {read("broken")[0], read(form(file), "form-data")[0], read(form(file), "mixed; boundary=b")[0]} <= {
            400,
            422,
        }

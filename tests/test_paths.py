"""Downloads, full disks, signals and size limits."""

import contextlib
import gzip
import http.server
import logging
import signal
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import pytest

from gistnlp import downloads, progress
from gistnlp.documents import read_document
from gistnlp.errors import DataError
from gistnlp.files import read_text
from gistnlp.paths import atomic, resolve

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture
def server(monkeypatch):
    """A loopback server whose `state` says how it answers: with a status, or by stalling."""
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(downloads, "_RETRIES", downloads._RETRIES.new(backoff_factor=0))
    finished = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            if running.state == "silent":
                finished.wait()
                return
            self.send_response(200 if running.state == "stalls" else running.state)
            self.send_header("ETag", str(len(running.body)))
            self.send_header("Content-Length", str(len(running.body)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            if running.state == "stalls":
                finished.wait()
            with contextlib.suppress(OSError):
                self.wfile.write(running.body)

        def log_message(self, *arguments):
            pass

    running = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    running.state, running.body, running.url = 200, b"text\nnet\n", f"http://127.0.0.1:{running.server_port}"
    threading.Thread(target=running.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    yield running
    finished.set()
    running.shutdown()
    running.server_close()


def test_a_download_has_the_name_of_its_url_and_follows_its_etag(server):
    url = f"{server.url}/may%20tickets.csv?token=a.json"
    assert (resolve(url).name, resolve(url).read_bytes()) == ("may tickets.csv", server.body)
    server.body += b"rope\n"
    assert resolve(url).read_bytes() == server.body


@pytest.mark.parametrize("state", [429, 503, "silent"])
def test_the_cached_copy_stands_in_for_a_server_that_cannot_answer(server, state):
    first = resolve(f"{server.url}/a.csv")
    server.state = state
    assert resolve(f"{server.url}/a.csv") == first
    with pytest.raises(DataError, match=r"Could not fetch .*b\.csv"):
        resolve(f"{server.url}/b.csv")


def test_a_download_that_stalls_ends_and_is_not_kept(server):
    server.state = "stalls"
    with pytest.raises(DataError, match="timed out"):
        resolve(f"{server.url}/a.csv")
    server.state = 200
    assert resolve(f"{server.url}/a.csv").read_bytes() == server.body


def test_a_download_shows_its_progress(server, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "gistnlp")
    clock = iter(range(0, 1000, 60))
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    server.body = bytes(1_500_000)
    resolve(f"{server.url}/large.bin")
    assert "Downloading large.bin: 1/2" in caplog.text


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *arguments], cwd=ROOT, stderr=subprocess.PIPE, text=True, check=False, **options
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_reported_with_the_path(command):
    Path("a.txt").write_text("The ferry is late.")
    status, _, errors = command("keywords", "a.txt", "--output-file", "/dev/full")
    assert (status, "Could not write /dev/full: the disk is full" in errors) == (2, True)
    with pytest.raises(OSError, match="/dev/full"), atomic(Path("/dev/full")) as partial:
        partial.write_text("a")
    with open("/dev/full", "w") as full:
        result = python("-m", "gistnlp", "keywords", Path("a.txt").absolute(), stdout=full)
    assert (result.returncode, result.stderr.count("\n"), "the disk is full" in result.stderr) == (2, 1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to handle")
def test_sigterm_leaves_no_partial_file(tmp_path):
    script = """
import pathlib, signal, sys
from gistnlp.paths import atomic
with atomic(pathlib.Path(sys.argv[1], "a")) as first, atomic(pathlib.Path(sys.argv[1], "b")) as second:
    first.write_text("new"), second.write_text("new")
    signal.raise_signal(signal.SIGTERM)
"""
    Path("a").write_text("old")
    assert python("-c", script, tmp_path).returncode == -signal.SIGTERM
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_writing_leaves_the_handler_of_sigterm_as_it_was():
    before = signal.getsignal(signal.SIGTERM)
    with atomic(Path("a")) as partial:
        partial.touch()
    assert signal.getsignal(signal.SIGTERM) == before


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("size", [3_000_000, 20_000_000])
def test_a_text_past_the_limit_is_refused_before_it_is_held(monkeypatch, pack, size):
    monkeypatch.setattr("gistnlp.documents.reading.MAX_BYTES", 1_000_000)
    Path("large.txt").write_bytes(pack(b"net\n" * (size // 4)))
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match="limit is 1,000,000 bytes"):
            read_document("large.txt")
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("café\nit".encode() + b"\x92s\n", "read as Windows-1252, because line 2 is not UTF-8"),
        ("café\n\nsoufflé".encode()[:-1], "read as Windows-1252, because line 3 is not UTF-8"),
    ],
)
def test_an_encoding_other_than_utf8_is_named(data, message, caplog):
    caplog.set_level(logging.INFO, "gistnlp")
    Path("a.txt").write_bytes(data)
    read_text("a.txt")
    assert [message in line for line in caplog.messages] == [True]


@pytest.mark.parametrize(("charset", "encoding"), [("iso-8859-1", "utf-8"), ("utf-16", "cp1252")])
def test_a_text_that_mentions_a_charset_is_not_read_by_it(charset, encoding):
    text = f'Write <meta charset="{charset}"> on the café’s page.'
    Path("a.txt").write_bytes(text.encode(encoding))
    assert read_text("a.txt") == text

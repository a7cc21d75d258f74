"""A detector whose scores can be worked out by hand, and a server on a free loopback port."""

import contextlib
import http.client
import json
import re
import threading
import time

import numpy as np

from gistnlp.gist import Gist, ScoredText, ScoredTokens, Scorer
from gistnlp.language import ENGLISH
from tests.support import ROOT

RELEASED = ROOT / "tests" / "released" / "1"


class Overlap(Scorer):
    """A sentence's evidence is the share of the question's stems that it holds. It waits while `gate` is closed."""

    def __init__(self):
        self.gate, self.entered = threading.Event(), threading.Semaphore(0)
        self.gate.set()

    def score(self, documents, question=None):
        self.entered.release()
        assert self.gate.wait(30)
        return [self._scored(document, set(ENGLISH.stems(question))) for document in documents]

    def _scored(self, document, asked):
        text = document.text
        held = [len(asked.intersection(ENGLISH.stems(text[start:end]))) for start, end in document.sentences]
        evidence = (np.array(held, float) + 0.01) / (len(asked) + 0.02)
        words = [
            (match, score)
            for (start, end), score in zip(document.sentences, evidence, strict=True)
            for match in re.compile(r"\w+|\S").finditer(text, start, end)
        ]
        spans = np.array([match.span() for match, _ in words], int).reshape(-1, 2)
        tokens = ScoredTokens([match[0].lower() for match, _ in words], spans, np.array([one for _, one in words]))
        return ScoredText(document, tokens, evidence)


def example(heading, guide="pipelines"):
    """The code under a heading of a guide."""
    text = (ROOT / "docs" / "guides" / f"{guide}.md").read_text()
    return re.search(rf"## {heading}\n.*?```py\n(.*?)```", text, re.DOTALL)[1]


def overlap_gist():
    return Gist(Overlap())


@contextlib.contextmanager
def running(*arguments, **options):
    """Serve `create_app(...)` from a thread, and yield its port on 127.0.0.1."""
    import uvicorn

    from gistnlp.serving import create_app, listen

    server = uvicorn.Server(uvicorn.Config(create_app(*arguments, **options), log_config=None, ws="none"))
    with listen("127.0.0.1", 0, None) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.005)
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join(30)


def call(port, path, body=None, **headers):
    """The status and the content of a reply. A body that is a dict or a list is sent as JSON."""
    headers = {"Content-Type": "application/json"} | {name.replace("_", "-"): value for name, value in headers.items()}
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        data = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request("GET" if body is None else "POST", path, data, headers)
        reply = connection.getresponse()
        content = reply.read().decode()
        return reply.status, json.loads(content) if "json" in reply.headers["Content-Type"] else content

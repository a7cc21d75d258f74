"""`push` and `hf://`, through the hub's own client, whose transport is a mock that opens no socket."""

import base64
import hashlib
import json
from pathlib import Path

import pytest

import gistnlp
from gistnlp.archive import load_archive
from tests.support import write_lines
from tests.systems import DETECTOR, classifier, opinions


class Hub:
    def __init__(self):
        self.private, self.files, self.accepts = {}, {}, True

    def __call__(self, request):
        import httpx

        path, commit = request.url.path, "0" * 40
        if not self.accepts:
            return httpx.Response(401, json={"error": "Invalid token."})
        if path == "/api/repos/create":
            body = json.loads(request.read())
            name = f"{body['organization']}/{body['name']}"
            self.private.setdefault(name, body.get("private") or body.get("visibility") == "private")
            return httpx.Response(200, json={"url": str(request.url.join(f"/{name}"))})
        if "/preupload/" in path:
            files = json.loads(request.read())["files"]
            return httpx.Response(
                200, json={"files": [one | {"uploadMode": "regular", "shouldIgnore": False} for one in files]}
            )
        if "/commit/" in path:
            values = [json.loads(line)["value"] for line in request.read().splitlines()]
            self.files |= {one["path"]: base64.b64decode(one["content"]) for one in values if "content" in one}
            return httpx.Response(
                200, json={"commitUrl": str(request.url.join(f"/ines/films/commit/{commit}")), "commitOid": commit}
            )
        if path.startswith("/api/models/"):
            return httpx.Response(200, json={"id": "ines/films", "private": self.private["ines/films"], "sha": commit})
        if path.startswith("/ines/films/resolve/") and (data := self.files.get(path.rpartition("/")[2])):
            headers = {
                "X-Repo-Commit": commit,
                "ETag": hashlib.sha256(data).hexdigest(),
                "Content-Length": str(len(data)),
            }
            return httpx.Response(200, headers=headers, content=data if request.method == "GET" else b"")
        return httpx.Response(200 if path == "/api/validate-yaml" else 404, json={})


@pytest.fixture
def hub(monkeypatch, tmp_path):
    httpx, constants = pytest.importorskip("httpx"), pytest.importorskip("huggingface_hub.constants")
    client = httpx.Client(transport=httpx.MockTransport(hub := Hub()))
    monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT", client)
    monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT_FACTORY", lambda: client)
    settings = {"HF_HUB_OFFLINE": False, "HF_HUB_DISABLE_XET": True, "HF_HUB_DISABLE_TELEMETRY": True}
    for name, value in (settings | {"HF_HUB_CACHE": str(tmp_path / "hub")}).items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setenv("HF_TOKEN", "made-up")
    path = write_lines(tmp_path / "rows.jsonl", opinions(8))
    gistnlp.train(classifier(), "run", data={"train": path, "dev": path})
    return hub


def test_a_pushed_model_is_private_has_a_card_and_loads_again(hub, command, tmp_path):
    assert command("push", "run", "ines/films", "--license", "mit")[:2] == (0, "hf://ines/films\n")
    assert (hub.private, sorted(hub.files)) == ({"ines/films": True}, ["README.md", "model.tar.gz"])
    card, accuracy = (
        hub.files["README.md"].decode(),
        json.loads(Path("run/metrics.json").read_text())["best_validation_accuracy"],
    )
    for text in (
        'license: "mit"',
        "gistnlp predict hf://ines/films",
        f"| validation | accuracy | {100 * accuracy:.1f} |",
    ):
        assert text in card
    assert str(tmp_path) not in card + json.dumps(load_archive("hf://ines/films@main").config)
    assert command("predict", "hf://ines/films", "rows.jsonl")[1] == command("predict", "run", "rows.jsonl")[1] != ""


def test_a_public_repository_gets_a_model_only_when_that_is_asked_for(hub, command):
    hub.private["ines/films"] = False
    status, _, errors = command("push", "run", "ines/films")
    assert (status, "Pass --public" in errors, hub.files) == (2, True, {})
    assert command("push", "run", "ines/films", "--public")[0] == 0


def test_mistakes(hub, command):
    assert "OWNER/NAME" in command("push", "run", "films")[2]
    assert "Could not fetch hf://ines/absent" in command("predict", "hf://ines/absent", "rows.jsonl")[2]
    hub.accepts = False
    status, _, errors = command("push", "run", "ines/films")
    assert (status, "HF_TOKEN" in errors, "made-up" in errors) == (2, True, False)


def test_a_detector_loads_from_the_hub(hub):
    hub.private["ines/films"], hub.files["model.tar.gz"] = True, Path(DETECTOR).read_bytes()
    text = "The ferry sails at noon. It is blue. Tickets cost two pounds."
    assert gistnlp.Gist.load("hf://ines/films").compress(text, words=6) == gistnlp.Gist.load(DETECTOR).compress(
        text, words=6
    )

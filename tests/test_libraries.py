"""What the code assumes of its libraries, where their documentation is silent or could change."""

import io
import os
import pickle
import tarfile
import zipfile
from pathlib import Path

import pytest
import safetensors.torch
import spacy
import torch
from spacy.tokens.underscore import Underscore

from gistnlp.config import load_config
from gistnlp.data.tokenizers.tokenizer import SpacyTokenizer
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.paths import resolve
from gistnlp.training.checkpoints import load_checkpoint, save_checkpoint


def test_cached_path_unpacks_a_changed_zip_again():
    for text in ("old", "new"):
        with zipfile.ZipFile("data.zip", "w") as file:
            file.writestr("train.txt", text)
        os.utime("data.zip", (1, 1))  # As a copy that keeps its times does.
        assert resolve("data.zip!train.txt").read_text() == text


def test_cached_path_refuses_a_member_that_leaves_its_folder():
    with tarfile.open("data.tar.gz", "w:gz") as file:
        for name in ("train.txt", "../../escaped"):
            file.addfile(tarfile.TarInfo(name), io.BytesIO())
    with pytest.raises(DataError, match="Could not fetch"):
        resolve("data.tar.gz!train.txt")


def test_jsonnet_keeps_integers_and_any_text_and_refuses_endless_nesting(monkeypatch):
    monkeypatch.setenv("NAME", "é 🙂\\")
    Path("c.jsonnet").write_text("{ seed: 4294967295, rate: 0.1, name: std.extVar('NAME') }")
    assert repr(load_config("c.jsonnet")) == repr({"name": "é 🙂\\", "rate": 0.1, "seed": 4294967295})
    for source in ("local f(n) = { a: f(n) }; f(0)", "{ a: 1 }\0 + { b: 2 }"):
        Path("c.jsonnet").write_text(source)
        with pytest.raises(ConfigurationError, match="not valid Jsonnet"):
            load_config("c.jsonnet")


def test_spacy_counts_characters_and_takes_any_text():
    text = "🙂 naïve\x85 \ud800 don't\0 " + "a " * 600_000  # Longer than a pipeline's max_length.
    spans = SpacyTokenizer().spans(text)
    assert "".join(text[start:end] for start, end in spans) == "".join(text.split())


def test_safetensors_checks_its_length_and_holds_an_optimizers_whole_state():
    weight = torch.nn.Parameter(torch.randn(3))
    optimizer = torch.optim.Adam([weight], fused=True)
    weight.grad = torch.randn(3)
    optimizer.step()
    save_checkpoint(Path("state"), optimizer.state_dict())
    twin = torch.nn.Parameter(weight.detach().clone())
    restored = torch.optim.Adam([twin], fused=True)
    restored.load_state_dict(load_checkpoint(Path("state")))
    twin.grad = weight.grad.clone()
    optimizer.step()
    restored.step()
    assert twin.equal(weight)
    with pytest.raises(safetensors.SafetensorError):
        safetensors.torch.load(Path("state").read_bytes()[:-1])


def test_what_spacy_sends_to_a_spawned_process_pickles():
    nlp = spacy.blank("en")
    nlp.add_pipe("gist")
    expected = nlp("The ferry is late.")[:2]._.gist
    component, extensions = pickle.loads(pickle.dumps((nlp.get_pipe("gist"), Underscore.get_state())))
    Underscore.load_state(extensions)
    sent_back = spacy.tokens.Doc(nlp.vocab).from_bytes(component(nlp.make_doc("The ferry is late.")).to_bytes())
    assert sent_back[:2]._.gist == expected > 0

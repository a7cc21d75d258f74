import pickle

import numpy as np
import pytest
import torch

from gistnlp import Gist
from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError
from gistnlp.gist import Cascade, ScoredText, Scorer
from gistnlp.inference import export
from gistnlp.inference.cross_encoders import load_cross_encoder
from tests.hub import folder_of

QUESTION, TEXT = "is the dog red?", "The dog is red. It was in the oil. No dog is in it."


def saved(kind, labels, folder):
    source = folder_of(kind)
    import transformers

    torch.manual_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(source, num_labels=labels).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


@pytest.mark.parametrize(("kind", "labels"), [("bert", 1), ("roberta", 2)])
def test_it_scores_as_transformers_does_and_so_does_its_export(kind, labels, tmp_path):
    model, tokenizer = saved(kind, labels, tmp_path / "model")
    logits = model(**tokenizer(QUESTION, TEXT, return_tensors="pt", return_token_type_ids=kind == "bert")).logits[0]
    wanted = logits[0] if labels == 1 else logits[1] - logits[0]
    assert load_cross_encoder(tmp_path / "model", -1)[0].logit(QUESTION, TEXT) == pytest.approx(wanted.item(), abs=1e-5)
    export(tmp_path / "model", tmp_path / "model.onnx")
    texts = [TEXT, "", "oil " * 90 + "\ud800 [SEP]"]
    original, exported = (Gist.load(tmp_path / name, -1).scored(texts, QUESTION) for name in ("model", "model.onnx"))
    for one, other in zip(original, exported, strict=True):
        assert np.allclose(one.evidence, other.evidence, atol=0.01)


def test_another_kind_of_model_is_refused(tmp_path):
    saved("bert", 3, tmp_path)
    for folder in (folder_of("bert"), tmp_path):
        with pytest.raises(ConfigurationError, match="is not a cross-encoder"):
            Gist.load(folder)


class ByWord(Scorer):
    def __init__(self, **scores):
        self.scores, self.read = scores, []

    def score(self, documents, question=None):
        texts = [[one.text[start:end] for start, end in one.sentences] for one in documents]
        self.read += [text for own in texts for text in own]
        scores = ([next((p for word, p in self.scores.items() if word in text), 0.01) for text in own] for own in texts)
        return [ScoredText(one, evidence=np.array(own)) for one, own in zip(documents, scores, strict=True)]


def test_a_cascade_reads_only_the_best_under_their_headings_and_the_rest_rank_below_them():
    text = "# Pets\n\nCats purr. Dogs bark. Fish swim.\n\n| Name | Legs |\n| --- | --- |\n| Newt | 4 |\n"
    document, second = Document.from_text(text), ByWord(Newt=0.9, Cats=1e-6)
    cascade = Cascade(ByWord(Cats=0.9, Newt=0.5, Fish=0.4), second, sentences=2, first_weight=0.5)
    (scored,) = cascade.score([document], "Which?")
    assert len(second.read) == 2
    assert second.read[0].endswith("Pets\nCats purr.")
    assert "Legs" in second.read[1]
    best = [text[slice(*document.sentences[index])] for index in np.argsort(-scored.evidence)[:3]]
    assert best == ["| Newt | 4 |", "Cats purr.", "Fish swim."]
    assert scored.evidence.max() == pytest.approx(0.75)  # The geometric mean of odds of 1 and 9 is 3.
    assert pickle.loads(pickle.dumps(cascade)).score([], "Which?") == []

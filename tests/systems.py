"""A tiny config of every kind of model, and records for it, for the tests that must hold for all of them."""

from gistnlp.config import load_config, parse
from gistnlp.data.cache import read_dataset
from gistnlp.training.experiment import Experiment
from tests.hub import HAS_EXTRA
from tests.support import ROOT, dialogue, read_lines, tiny

FIXTURES = ROOT / "fixtures"
DETECTOR = str(ROOT / "tests" / "released" / "1" / "detector.tar.gz")
"""A small stand-in for the bundled detector."""
_TAGGED = str(ROOT / "tests" / "released" / "tagged.jsonl")
_VECTORS = str(ROOT / "tests" / "released" / "vectors.json")
_SOURCE = {"type": "detector", "archive_file": DETECTOR}

_OVERRIDES = {
    "detector": {},
    "fast": dict.fromkeys(["model.vectors", "dataset_reader.vectors"], _VECTORS),
    "dial2desc": {},
    "baselines/pgn": {"model.head.repetition_dim": 4},
    "baselines/onmt_transformer": {},
    "teacher_coverage": {"model.beam_search": {"beam_size": 2, "max_steps": 6}},
    "classifier_small": {"model.gist.source": _SOURCE},
    "tagger": {},
    "crf_tagger": dict.fromkeys(["train_data_path", "validation_data_path"], _TAGGED),
    "esim": {"model.projection_feedforward.hidden_dims": 8, "model.output_feedforward.hidden_dims": 8},
    "bidaf": {"model.gist": {"source": _SOURCE}},
    "openqa_small": {"model.gist_source": _SOURCE},
    "arae": {"model.gist": {"source": _SOURCE}, "model.beam_search": {"beam_size": 1, "max_steps": 8}},
    "baselines/cross_aligned": {"model.beam_search": {"beam_size": 1, "max_steps": 8}},
    "style_editor": {"model.detector": _SOURCE, "model.beam_search": {"beam_size": 2, "max_steps": 2, "n_best": 2}},
    "evaluators/language_model": {},
}
if HAS_EXTRA:
    _OVERRIDES["evidence"] = {}
    _OVERRIDES["pretrained/classifier"] = {"model.gist": {"source": _SOURCE}, "dataset_reader.tokenizer.max_length": 80}
    _OVERRIDES["pretrained/descriptions"] = {"model.beam_search": {"beam_size": 2, "max_steps": 6}}
WAITLESS = ["detector", "dial2desc", "pgn", "onmt_transformer", "teacher_coverage", "tagger", "crf_tagger", "esim"]
"""The systems whose steps never make the host wait for a GPU."""
SYSTEMS = [name.rpartition("/")[2] for name in _OVERRIDES]

_TAGGER = {
    "dataset_reader": {"type": "sequence_tagging", "tokenizer": "whitespace"},
    "train_data_path": _TAGGED,
    "validation_data_path": _TAGGED,
    "model": {
        "type": "simple_tagger",
        "text_field_embedder": {"token_embedders": {"tokens": {"embedding_dim": 8}}},
        "encoder": {"type": "gru", "hidden_size": 4},
    },
    "data_loader": {"batch_size": 2},
    "trainer": {"num_epochs": 1},
}


def config_of(system, width=8, records=24, **overrides):
    name = next(name for name in _OVERRIDES if name.rpartition("/")[2] == system)
    return tiny(_TAGGER if system == "tagger" else name, width, records, **_OVERRIDES[name] | overrides)


def records_of(system, split="train_data_path"):
    """The first records of the system's sample."""
    from gistnlp.data import read_table
    from gistnlp.paths import resolve

    path = resolve(config_of(system)[split])
    return [dict(row) for row in (read_table(path) if path.suffix == ".csv" else read_lines(path))][:24]


def record_with(text, label="positive"):
    """A record that every reader takes, with `text` as each of its texts and targets."""
    words = text.split()
    return dialogue(text, text) | {
        "descriptions": [text],
        "text": text,
        "summary": text,
        "label": label,
        "tokens": words,
        "salience": [1] * len(words),
        "tags": ["O"] * len(words),
        "premise": text,
        "hypothesis": text,
        "question": text,
        "passage": text,
        "paragraphs": [text, text[::-1]],
        "answers": words[:1],
    }


def parts_of(config):
    """A model without dropout, its last phase, and its data."""
    experiment = parse(Experiment, config).construct()
    reader = experiment.dataset_reader.construct()
    dataset = read_dataset(reader, experiment.train_data_path, "train", config["dataset_reader"])
    model = experiment.build_model(dataset).train()
    for module in model.modules():
        for name in {"rate", "word_dropout"} & set(vars(module)):
            setattr(module, name, 0)
    return model, experiment.trainer.all_stages()[-1].all_phases()[0], dataset


def classifier(**overrides):
    """The smallest classifier, without data."""
    config = {
        "dataset_reader": {"type": "classification", "tokenizer": "whitespace"},
        "model": {
            "type": "basic_classifier",
            "text_field_embedder": {"token_embedders": {"tokens": {"embedding_dim": 4}}},
            "seq2vec_encoder": "boe",
        },
        "data_loader": {"batch_size": 8},
        "trainer": {"num_epochs": 1, "optimizer": {"lr": 0.1}},
    }
    return load_config(config, overrides)


def opinions(count, labels=("bad", "good")):
    """Records whose second word gives their label."""
    return [{"text": f"a w{n % len(labels)} film n{n % 7}", "label": labels[n % len(labels)]} for n in range(count)]

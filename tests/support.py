"""What several test files share."""

import contextlib
import functools
import http.server
import json
import threading
from pathlib import Path

from gistnlp.config import load_config, parse
from gistnlp.data import Dataset, DatasetReader, Text
from gistnlp.data.vocabulary.kinds import CountedVocabulary
from tests.hub import STAND_INS, folder_of

ROOT = Path(__file__).resolve().parent.parent
DIALOGUES = ROOT / "fixtures" / "dialogues"


def tiny(name, width=16, records=24, **overrides):
    """A bundled config with small layers and little data, and with tiny models for those of the hub."""
    sizes = {"embedding_dim": width, "hidden_size": width // 2, "feedforward_hidden_dim": width, "hidden_dim": width}
    sizes |= {"num_attention_heads": 2, "num_filters": 4, "output_dim": width, "num_epochs": 1, "batch_size": 8}
    sizes |= {"batches_per_epoch": 3}

    def shrink(node):
        if isinstance(node, list):
            return [shrink(item) for item in node]
        if isinstance(node, dict):
            return {key: sizes[key] if key in sizes else shrink(value) for key, value in node.items()}
        return folder_of(STAND_INS[node]) if node in STAND_INS else node

    config = shrink(load_config(name))
    if config["dataset_reader"].get("type") == "evidence":
        config["dataset_reader"]["max_length"] = 64  # The positions of the tiny BERT.
    return load_config(config, {"dataset_reader.max_instances": records, "evaluate_on_test": False} | overrides)


def dialogue(*texts, speakers="AB"):
    return {"turns": [{"speaker": speakers[i % len(speakers)], "text": text} for i, text in enumerate(texts)]}


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return Path(path)


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@DatasetReader.register("test_texts")
class TextsReader(DatasetReader):
    fields = {"text": Text()}


def text_batch(texts, vocab=None, **settings):
    """A `TextBatch` of texts split at spaces, with the vocabulary and data set behind it."""
    reader = parse(DatasetReader, {"type": "test_texts", "tokenizer": "whitespace", **settings}).construct()
    dataset = Dataset.from_records(reader, [{"text": text} for text in texts], "predict")
    vocab = vocab or CountedVocabulary(dataset.counts())
    return dataset.batcher(vocab)(range(len(texts)))["text"], vocab, dataset


@contextlib.contextmanager
def serving(folder, cut_short=False):
    """Serve a folder on the loopback address, and yield its URL."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def copyfile(self, source, destination):
            destination.write(source.read(40) if cut_short else source.read())

        def log_message(self, *arguments):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()

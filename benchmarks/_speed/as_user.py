"""`as_user.py NAME FILE ...` does one job on a file of JSON Lines, as a user's program would."""

import json
import sys
import tempfile
from pathlib import Path


def parse(rows):
    return len(rows)


def library(rows):
    from gistnlp import Gist

    gist = Gist.load()
    return [gist.compress(row["text"], words=50) for row in rows]


def serve(rows):
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from serving import served, started

    with started() as (_, port):
        return served(port, [{"text": row["text"], "words": 50} for row in rows])


def mcp(rows):
    import subprocess

    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
    reads = [{"name": "read", "arguments": {"path": f"{number}.txt", "tokens": 70}} for number in range(len(rows))]
    command, pipe = [sys.executable, "-m", "gistnlp", "mcp", sys.argv[3]], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
        for number, params in enumerate([hello, *reads]):
            request = {"jsonrpc": "2.0", "id": number, "method": "tools/call" if number else "initialize"}
            print(json.dumps(request | {"params": params}), file=server.stdin, flush=True)
            if json.loads(reply := server.stdout.readline())["result"].get("isError"):
                sys.exit(reply)


def yake(rows):
    from yake import KeywordExtractor

    return list(map(KeywordExtractor(top=10).extract_keywords, (row["text"] for row in rows)))


def predictor(rows):
    from gistnlp import Predictor

    return Predictor.from_path("bundled:describer").predict_batch_json(rows)


def captions(rows):
    """A dialogue's first answer stands in for an output."""
    return [row["turns"][1]["text"] for row in rows], [row["descriptions"] for row in rows]


def meteor(rows):
    from gistnlp.metrics.captions import CaptionScorer

    return CaptionScorer().slow_score(*captions(rows))["meteor"]


def coco_meteor(rows):
    from pycocoevalcap.meteor.meteor import Meteor

    outputs, references = captions(rows)
    return Meteor().compute_score(dict(enumerate(references)), {index: [text] for index, text in enumerate(outputs)})


def trainer(rows):
    """The recipe of pretrained/classifier: batches of 16 by length, 256 subwords, no dropout and frozen embeddings."""
    import transformers as hf

    name, labels = "sentence-transformers/all-MiniLM-L6-v2", sorted({row["label"] for row in rows})
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    model = hf.AutoModelForSequenceClassification.from_pretrained(
        name, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
    )
    model.get_input_embeddings().requires_grad_(False)
    records = [
        {**tokenizer(row["text"], truncation=True, max_length=256), "label": labels.index(row["label"])} for row in rows
    ]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"per_device_train_batch_size": 16, "num_train_epochs": 1, "report_to": "none", "use_cpu": True}
        arguments = hf.TrainingArguments(folder, train_sampling_strategy="group_by_length", **settings)
        hf.Trainer(model, arguments, train_dataset=records, processing_class=tokenizer).train()


globals()[sys.argv[1]](list(map(json.loads, Path(sys.argv[2]).read_text().splitlines())))

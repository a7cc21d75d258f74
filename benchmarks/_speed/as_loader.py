"""`as_loader.py PACKAGE FILE` prints the seconds from a file to its first batch, without imports, and the peak MB."""

import json
import re
import sys
import time
from pathlib import Path

READER = {
    "type": "text_classification_json",
    "tokenizer": {"type": "whitespace"},
    "max_sequence_length": 400,
    "token_indexers": {"tokens": {"type": "single_id"}, "characters": {"type": "characters", "min_padding_length": 5}},
}
LOADER = {"batch_sampler": {"type": "bucket", "batch_size": 16, "sorting_keys": ["tokens"]}}


def with_gistnlp(path):
    from gistnlp.config import parse
    from gistnlp.data import DataLoader, DatasetReader, Vocabulary
    from gistnlp.data.cache import read_dataset

    started = time.perf_counter()
    dataset = read_dataset(parse(DatasetReader, READER).construct(), path, "train", READER)
    vocab = parse(Vocabulary, {}).construct(counts=dataset.counts())
    dataset.batcher(vocab)(parse(DataLoader, LOADER).construct().batches(dataset.lengths(), [0])[0])
    return time.perf_counter() - started


def with_allennlp(path):
    from allennlp.common import Params
    from allennlp.data import DataLoader, DatasetReader, Vocabulary

    started = time.perf_counter()
    reader = DatasetReader.from_params(Params(READER))
    loader = DataLoader.from_params(Params({**LOADER, "quiet": True}), reader=reader, data_path=path)
    loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
    next(iter(loader))
    return time.perf_counter() - started


seconds = {"gistnlp": with_gistnlp, "allennlp": with_allennlp}[sys.argv[1]](sys.argv[2])
print(json.dumps([seconds, int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000]))

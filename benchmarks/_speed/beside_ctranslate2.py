"""Titling chats with flan-t5-small, beside CTranslate2 on its own. Both sides go from text to text."""

import functools
import timeit
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import gistnlp
from _speed.common import Options, Row
from gistnlp.commands import keep_freed_memory
from gistnlp.config import load_config
from gistnlp.data import read_json_lines

CHATS, SUBWORDS, BATCH_SIZE = 48, 6, 16
"""Both sides write exactly this many subwords, so the work does not depend on what a model has learned."""


def titles(options: Options, folder: Path) -> Iterator[Row]:
    import ctranslate2
    from transformers import AutoTokenizer

    keep_freed_memory()
    lengths = {f"model.beam_search.{end}_steps": SUBWORDS for end in ("min", "max")}
    config = load_config(
        "pretrained/titles", lengths | {"dataset_reader.max_instances": 1, "validation_data_path": None}
    )
    gistnlp.train(config, folder / "run")
    model, records = config["model"], list(islice(read_json_lines(options.data / "dialogsum/test.jsonl.gz"), CHATS))
    tokenizer = AutoTokenizer.from_pretrained(model["model_name"])
    converted = ctranslate2.converters.TransformersConverter(model["model_name"]).convert(
        str(folder / "peer"), quantization="int8"
    )
    peer = ctranslate2.Translator(converted, intra_threads=options.threads)

    def translate() -> list[str]:
        texts = [" ".join([model["prefix"], *(turn["text"] for turn in record["turns"])]) for record in records]
        sources = list(map(tokenizer.convert_ids_to_tokens, tokenizer(texts)["input_ids"]))
        limits = {"min_decoding_length": SUBWORDS, "max_decoding_length": SUBWORDS, "no_repeat_ngram_size": 3}
        found = peer.translate_batch(sources, max_batch_size=BATCH_SIZE, beam_size=4, **limits)
        return [tokenizer.convert_tokens_to_string(one.hypotheses[0]) for one in found]

    def rates(work: Callable[[], object]) -> list[float]:
        return [CHATS / seconds for seconds in timeit.repeat(work, number=1, repeat=options.passes + 1)[1:]]

    theirs = rates(translate)
    for name, int8 in (("int8", True), ("float32", False)):
        predictor = gistnlp.Predictor.from_path(folder / "run", None, -1, {"model.int8": int8})
        ours = rates(functools.partial(predictor.predict_batch_json, records))
        yield Row(f"flan-t5-small in {name}, beam 4: chats/s", "CTranslate2 in int8", ours, theirs)

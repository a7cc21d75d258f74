"""`as_opennmt.py CHECKPOINT PASSES OPTIONS...` prints the seconds of each pass of OpenNMT-py's search.

As released, it cannot decode its own copy models. So the generator's weights are moved to where its loader looks for
them, and its iterator is told to copy.
"""

import json
import sys
import time

import torch
from onmt.bin.translate import _get_parser
from onmt.constants import CorpusTask
from onmt.inference_engine import InferenceEnginePY
from onmt.inputters.dynamic_iterator import build_dynamic_dataset_iter
from onmt.utils.parse import ArgumentParser

path, passes, *arguments = sys.argv[1:]
checkpoint = torch.load(path)
checkpoint["model"].update({f"generator.{name}": value for name, value in checkpoint["generator"].items()})
torch.save(checkpoint | {"generator": {}}, path)
options = _get_parser().parse_args(["-model", path, *arguments])
ArgumentParser._get_all_transform_translate(options)
engine, seconds = InferenceEnginePY(options), []
for _ in range(int(passes)):
    batches = build_dynamic_dataset_iter(
        options, engine.transforms_cls, engine.vocabs, copy=True, task=CorpusTask.INFER, device_id=engine.device_id
    )
    started = time.perf_counter()
    engine._translate(batches)
    seconds.append(time.perf_counter() - started)
print(json.dumps(seconds))

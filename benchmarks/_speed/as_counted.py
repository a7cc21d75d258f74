"""`as_counted.py LIBRARY ARGUMENTS...` runs a command, and prints torch's operations and ONNX Runtime's seconds."""

import json
import sys
import time
from pathlib import Path

from gistnlp.commands import main

sys.path.insert(0, str(Path(__file__).parents[1]))
counted = {"operations": 0, "seconds": 0.0}


def timed(method):
    def call(*args, **kwargs):
        started = time.process_time()
        result = method(*args, **kwargs)
        counted["seconds"] += time.process_time() - started
        return result

    return call


def command():
    if status := main(sys.argv[2:]):
        sys.exit(status)


if sys.argv[1] != "onnxruntime":
    from _speed.common import operations

    counted["operations"] = operations(command)
else:
    from onnxruntime import InferenceSession

    InferenceSession.run, InferenceSession.__init__ = timed(InferenceSession.run), timed(InferenceSession.__init__)
    command()
print(f"\n{json.dumps(counted)}")

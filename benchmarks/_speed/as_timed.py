"""`as_timed.py MODULE ARGUMENTS...` trains as as_trainer.py does, and prints the CPU time at the end of each epoch."""

import json
import re
import runpy
import sys
import time

import torch

ends = {}


def note(event, arguments):
    if event == "open" and (match := re.search(r"metrics_epoch_(\d+)\.json", str(arguments[0]))):
        ends.setdefault(match[1], time.process_time())


torch.set_flush_denormal(True)
sys.addaudithook(note)
del sys.argv[0]
try:
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
finally:
    print("\nCPU seconds:", json.dumps(list(ends.values())))

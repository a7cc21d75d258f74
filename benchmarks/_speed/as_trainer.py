"""`as_trainer.py MODULE ARGUMENTS...` runs a peer's training with subnormal numbers flushed to zero, as ours is."""

import runpy
import sys

import torch

torch.set_flush_denormal(True)
del sys.argv[0]
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)

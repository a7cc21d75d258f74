"""`as_packed.py CONFIG LENGTHS` prints the CPU seconds of a config's LSTMs alone, on packed sequences as in AllenNLP.

LENGTHS is a JSON file with the lengths of each batch's sequences. It uses nothing but torch, so running it under two
Pythons shows what the version of torch is worth.
"""

import json
import sys
import time
from pathlib import Path

import torch

torch.set_flush_denormal(True)
model, batches = json.loads(Path(sys.argv[1]).read_text())["model"], json.loads(Path(sys.argv[2]).read_text())
lstms = [
    torch.nn.LSTM(one["input_size"], one["hidden_size"], one["num_layers"], bidirectional=True)
    for key, one in model.items()
    if key.endswith("encoder")
]
for _ in range(2):  # The first pass warms up.
    started = time.process_time()
    for lstm in lstms:
        for lengths in batches:
            texts = [torch.randn(length, lstm.input_size, requires_grad=True) for length in lengths]
            lstm(torch.nn.utils.rnn.pack_sequence(texts, enforce_sorted=False))[0].data.sum().backward()
print(time.process_time() - started)

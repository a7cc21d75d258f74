"""`as_lstm.py PASSES` prints the tokens a second of the classifier's LSTM alone, on packed sequences as in AllenNLP.

It uses nothing but torch, so running it under two Pythons shows what the version of torch is worth.
"""

import json
import sys
import time

import torch

torch.set_flush_denormal(True)
torch.manual_seed(0)
lstm, lengths, speeds = torch.nn.LSTM(100, 256, 2, bidirectional=True), range(200, 184, -1), []
batch = torch.nn.utils.rnn.pack_sequence([torch.randn(length, 100) for length in lengths])
for _ in range(int(sys.argv[1])):
    started = time.perf_counter()
    lstm(batch)[1][0].sum().backward()
    speeds.append(sum(lengths) / (time.perf_counter() - started))
print(json.dumps(speeds))

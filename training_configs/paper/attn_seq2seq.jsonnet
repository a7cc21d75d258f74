// The Attn-Seq2seq baseline with the paper's own settings.
(import '../baselines/attn_seq2seq.jsonnet') + (import '../lib/paper.libsonnet').recurrent

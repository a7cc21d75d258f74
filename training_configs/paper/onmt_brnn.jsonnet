// The Onmt-brnn baseline with the paper's own settings.
(import '../baselines/onmt_brnn.jsonnet') + (import '../lib/paper.libsonnet').recurrent

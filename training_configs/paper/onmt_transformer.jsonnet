// The Onmt-transformer baseline with the paper's own settings.
local paper = import '../lib/paper.libsonnet';

(import '../baselines/onmt_transformer.jsonnet') + paper.transformer + {
  model+: { encoder+: paper.layers },
}

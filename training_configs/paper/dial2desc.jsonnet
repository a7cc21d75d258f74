// Dial2Desc with the paper's own settings.
local paper = import '../lib/paper.libsonnet';

(import '../dial2desc.jsonnet') + paper.transformer + {
  model+: { encoder+: { dropout: 0.2, memory+: paper.layers { input_scale: 1 } } },
}

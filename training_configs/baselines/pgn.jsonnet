// The pointer-generator network (See et al. 2017).
(import '../lib/recurrent.libsonnet') + {
  model+: { decoder+: { input_feeding: 'context', attention: { type: 'additive', hidden_dim: 256 } } },
}

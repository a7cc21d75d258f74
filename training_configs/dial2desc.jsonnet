// Dial2Desc (Pan et al. 2018), sized for a CPU and some ten thousand dialogues.
// paper/dial2desc has the paper's own settings.
(import 'lib/dialogues.libsonnet') + {
  local layers = { num_attention_heads: 4, feedforward_hidden_dim: 512, dropout_prob: $.dropout, inner_dropout: 0 },
  evaluate_on_test: true,
  model+: {
    encoder: {
      type: 'dialogue',
      hidden_size: 128,
      co_attention: true,
      dense_connection: true,
      dropout: $.dropout,
      memory: layers { type: 'pytorch_transformer', num_layers: 1, positional_encoding: 'sinusoidal', input_scale: 4 },
    },
    decoder: layers { type: 'transformer', num_layers: 2, pointer: 'separate' },
    head: { copy: true, tie_embeddings: true, label_smoothing: 0.1 },
  },
  trainer+: { optimizer+: { lr: 0.0012 } },
}

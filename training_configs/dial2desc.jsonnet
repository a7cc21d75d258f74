// Dial2Desc (Pan et al. 2018), sized for a CPU and some ten thousand dialogues.
// paper/dial2desc has the paper's own settings.
(import 'lib/dialogues.libsonnet') + {
  dropout:: 0.2,
  local layers = { num_attention_heads: 4, feedforward_hidden_dim: 512, dropout_prob: $.dropout, inner_dropout: 0 },
  evaluate_on_test: true,
  model+: {
    source_embedder: {
      token_embedders: { tokens: { type: 'embedding', embedding_dim: 256, scaled: true, word_dropout: $.dropout / 2 } },
    },
    dropout: $.dropout,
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
  trainer+: { num_epochs: 10, optimizer+: { lr: 0.0012 }, learning_rate_scheduler+: { warmup_ratio: 0.05 } },
}

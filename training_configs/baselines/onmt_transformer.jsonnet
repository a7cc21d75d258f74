// OpenNMT's transformer with copying: four layers a side, normalised first, pointing with one head.
local layers = {
  num_layers: 4,
  num_attention_heads: 8,
  feedforward_hidden_dim: 512,
  dropout_prob: 0.1,
  norm_first: true,
};

(import '../lib/dialogues.libsonnet') + {
  // The encoder reads a dialogue as one text, so a token marks where each turn ends.
  dataset_reader+: { turn_separator: '|' },
  model+: {
    source_embedder: { token_embedders: { tokens: { type: 'embedding', embedding_dim: 256, scaled: true } } },
    dropout: 0.1,
    encoder: layers { type: 'pytorch_transformer', positional_encoding: 'sinusoidal' },
    decoder: layers { type: 'transformer', pointer: 'first_head' },
    head: { copy: true, tie_embeddings: true, label_smoothing: 0.1 },
  },
  trainer+: { num_epochs: 4 },
}

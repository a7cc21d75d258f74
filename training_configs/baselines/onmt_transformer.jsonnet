// OpenNMT's transformer with copying: four layers a side, normalised first, pointing with one head.
(import '../lib/dialogues.libsonnet') + {
  local layers = {
    num_layers: 4,
    num_attention_heads: 8,
    feedforward_hidden_dim: 512,
    dropout_prob: $.dropout,
    inner_dropout: 0,
    norm_first: true,
  },
  // The encoder reads a dialogue as one text, so a token marks where each turn ends.
  dataset_reader+: { turn_separator: '|' },
  model+: {
    encoder: layers { type: 'pytorch_transformer', positional_encoding: 'sinusoidal' },
    decoder: layers { type: 'transformer', pointer: 'first_head' },
    head: { copy: true, tie_embeddings: true, label_smoothing: 0.1 },
  },
}

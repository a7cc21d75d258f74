// The detector that ships with gistnlp: a small student with surface features, for `summary_overlap` targets.
local articles = import 'lib/articles.libsonnet';

articles.sample {
  dataset_reader: { type: 'salience' },
  vocabulary: { min_count: { tokens: 3 }, max_vocab_size: 20000 },
  model: {
    type: 'gist_detector',
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'embedding', embedding_dim: 64, word_dropout: 0.2 },
        features: { type: 'surface_features' },
      },
    },
    encoder: { type: 'lstm', hidden_size: 64, bidirectional: true },
    num_attention_heads: 2,
    hidden_dim: 128,
  },
  data_loader: articles.batches,
  trainer: {
    num_epochs: 1,
    grad_norm: 1,
    optimizer: { type: 'adamw', lr: 0.004, weight_decay: 0.01 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.05 },
  },
}

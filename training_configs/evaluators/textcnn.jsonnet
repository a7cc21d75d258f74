// The style classifier that judges transfers: Kim's (2014) CNN, with fewer filters than Shen et al. (2017) give it.
(import '../lib/reviews.libsonnet') + {
  dataset_reader+: { label: 'target' },
  model: {
    type: 'basic_classifier',
    text_field_embedder: { token_embedders: { tokens: { type: 'embedding', embedding_dim: 100 } } },
    seq2vec_encoder: { type: 'cnn', num_filters: 64, ngram_filter_sizes: [1, 2, 3, 4, 5], conv_layer_activation: 'leaky_relu' },
    dropout: 0.5,
  },
  trainer: {
    num_epochs: 2,
    use_amp: true,
    validation_metric: '+accuracy',
    optimizer: { type: 'adam', lr: 0.002 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.02 },
  },
}

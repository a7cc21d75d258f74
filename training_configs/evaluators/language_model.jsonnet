// The language model that judges the fluency of transfers. Shen et al. (2017) use a GRU of 500, which is slow on a CPU.
(import '../lib/reviews.libsonnet') + {
  dataset_reader+: { label: 'unused' },
  model: {
    type: 'recurrent_language_model',
    embedding: { embedding_dim: 128, scaled: true },
    encoder: { type: 'lstm', hidden_size: 256 },
    head: { shortlist: 1000, tie_embeddings: true },
    dropout: 0.1,
  },
  data_loader: { batch_sampler: { type: 'max_tokens_sampler', max_tokens: 1500 } },
  trainer: {
    num_epochs: 2,
    use_amp: true,
    grad_norm: 1,
    optimizer: { type: 'adam', lr: 0.005, betas: [0.9, 0.98] },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.02 },
  },
}

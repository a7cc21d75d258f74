// Style transfer that rewrites only the words that carry the style. It keeps a long text, and is sized for a CPU.
(import 'lib/reviews.libsonnet') + {
  // Training reads a text's first 200 tokens. A transfer reads all of it.
  validation_dataset_reader: $.dataset_reader { max_tokens: null, keep_text: true },
  model: {
    type: 'style_editor',
    embedding: { embedding_dim: 128, scaled: true },
    encoder: { type: 'lstm', hidden_size: 64, bidirectional: true },
    hidden_size: 256,
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 32 } },
  trainer: {
    num_epochs: 6,
    use_amp: true,
    grad_norm: 1,
    optimizer: { type: 'adamw', lr: 0.004, betas: [0.9, 0.98], weight_decay: 0.05 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.02 },
  },
}

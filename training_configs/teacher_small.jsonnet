// The teacher's design at a quarter of its width, with a schedule for a CPU.
local articles = import 'lib/articles.libsonnet';

(import 'teacher.jsonnet') + {
  vocabulary+: { max_vocab_size: { tokens: 10000 } },
  model+: {
    source_embedder: articles.embedder(words=100, filters=28),
    dropout: 0,
    encoder+: { hidden_size: 64, dropout: 0 },
    decoder+: { hidden_size: 128, output_dim: 100, attention: { type: 'additive', hidden_dim: 48 }, dropout: 0 },
    head+: { tie_embeddings: true },
  },
  trainer: {
    num_epochs: 3,
    grad_norm: 2,
    optimizer: { type: 'adam', lr: 0.004, betas: [0.9, 0.98] },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.02 },
  },
}

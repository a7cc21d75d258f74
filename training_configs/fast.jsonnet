// The question-aware detector without a transformer: `bundled:fast`, and the default's first stage.
// It keeps the bundled word vectors, unless `vectors` names a file from `fit_word_vectors`.
{
  vectors:: null,
  dataset_reader: { type: 'evidence_features', vectors: $.vectors },
  train_data_path: 'sample:questions/train.jsonl',
  validation_data_path: 'sample:questions/dev.jsonl',
  test_data_path: 'sample:questions/test.jsonl',
  model: { type: 'fast_detector', vectors: $.vectors, dropout: 0.25 },
  data_loader: { batch_size: 64, shuffle: true },
  trainer: {
    num_epochs: 4,
    validation_metric: '+evidence_kept',
    grad_norm: 1,
    optimizer: { type: 'adamw', lr: 0.005, weight_decay: 0.05 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.05 },
  },
}

// The second stage of the question-aware detector that ships with gistnlp.
// It needs the extra `hf`, and downloads a 90 MB model. Any encoder may be the `backbone`.
{
  backbone:: 'cross-encoder/ms-marco-MiniLM-L6-v2',
  dataset_reader: {
    type: 'evidence',
    model_name: $.backbone,
    max_length: 192,
    headings: true,
    candidates: 20,
    windows: 4,
    evidence_windows: 1,
  },
  train_data_path: 'sample:questions/train.jsonl',
  validation_data_path: 'sample:questions/dev.jsonl',
  test_data_path: 'sample:questions/test.jsonl',
  model: {
    type: 'evidence_detector',
    model_name: $.backbone,
    feature_dropout: 0.5,
    calibration_weight: 0.5,
    // These were chosen on the dev parts of sets that were not trained on.
    least_read: 8,
    share_read: 0,
    first_stage: { weight: 0.55, encoder_weight: 0.45, bias: 0.2, unread_bias: -0.8, shares_features: false },
  },
  data_loader: { batch_size: 8, shuffle: true },
  trainer: {
    num_epochs: 1,
    validation_metric: '+evidence_kept',
    grad_norm: 1,
    optimizer: { type: 'adamw', lr: 0.002, weight_decay: 0.01, parameter_groups: [[['bert'], { lr: 0.00006 }]] },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.06 },
  },
}

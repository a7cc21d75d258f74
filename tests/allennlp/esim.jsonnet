local lstm(input) = { type: 'lstm', input_size: input, hidden_size: 3, num_layers: 1, bidirectional: true };
local layer(input, output, activation='relu') = { input_dim: input, hidden_dims: output, num_layers: 1, activations: activation };

{
  dataset_reader: { type: 'snli', tokenizer: 'whitespace', token_indexers: { tokens: { type: 'single_id', lowercase_tokens: true } } },
  train_data_path: std.extVar('HERE') + '/snli.jsonl',
  validation_data_path: self.train_data_path,
  model: {
    type: 'esim',
    dropout: 0.1,
    text_field_embedder: { token_embedders: { tokens: { type: 'embedding', embedding_dim: 7, trainable: false, projection_dim: 4 } } },
    encoder: lstm(4),
    matrix_attention: { type: 'dot_product' },
    projection_feedforward: layer(24, 5),
    inference_encoder: lstm(5),
    output_feedforward: layer(24, 6) { dropout: 0.0 },
    output_logit: layer(6, 3, 'linear'),
    initializer: { regexes: [['linear_layers.*weight', { type: 'xavier_uniform' }], ['bias_hh', { type: 'lstm_hidden_bias' }]] },
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 4, padding_noise: 0.0 } },
  trainer: {
    optimizer: { type: 'adam', lr: 0.01 },
    validation_metric: '+accuracy',
    checkpointer: { keep_most_recent_by_count: 2 },
    num_epochs: 2,
    grad_norm: 5.0,
    patience: 1,
    cuda_device: -1,
    learning_rate_scheduler: { type: 'reduce_on_plateau', factor: 0.5, mode: 'max', patience: 0 },
  },
}

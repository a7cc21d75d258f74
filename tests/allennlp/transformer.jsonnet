local reader = { type: 'text_classification_json', tokenizer: 'just_spaces', token_indexers: { tokens: { type: 'single_id', lowercase_tokens: true } } };
{
  dataset_reader: reader { max_sequence_length: 10 },
  validation_dataset_reader: reader,
  train_data_path: std.extVar('TEXTS'),
  validation_data_path: std.extVar('TEXTS'),
  model: {
    type: 'basic_classifier',
    text_field_embedder: { type: 'basic', token_embedders: { tokens: { type: 'embedding', embedding_dim: 8, trainable: false } } },
    seq2seq_encoder: { type: 'pytorch_transformer', input_dim: 8, num_layers: 2, num_attention_heads: 2, feedforward_hidden_dim: 6, positional_encoding: 'embedding', activation: 'gelu' },
    seq2vec_encoder: { type: 'bag_of_embeddings', embedding_dim: 8, averaged: true },
    num_labels: 2,
  },
  data_loader: { batch_sampler: { type: 'max_tokens_sampler', max_tokens: 100, padding_noise: 0 }, batches_per_epoch: 9 },
  validation_data_loader: { batch_size: 16 },
  trainer: {
    type: 'gradient_descent',
    num_epochs: 2,
    num_gradient_accumulation_steps: 2,
    no_grad: ['norm1'],
    run_confidence_checks: false,
    optimizer: { type: 'huggingface_adamw', weight_decay: 0.1, parameter_groups: [[['bias', 'norm2\\.weight'], { weight_decay: 0 }]] },
    learning_rate_scheduler: { type: 'noam', model_size: 8, warmup_steps: 3 },
  },
}

{
  dataset_reader: {
    type: 'sequence_tagging',
    word_tag_delimiter: '/',
    token_indexers: {
      tokens: { type: 'single_id' },
      token_characters: { type: 'characters', min_padding_length: 3, character_tokenizer: { lowercase_characters: true, end_tokens: ['@e@'] } },
    },
  },
  train_data_path: std.extVar('TAGGED'),
  validation_data_path: std.extVar('TAGGED'),
  model: {
    type: 'simple_tagger',
    label_encoding: 'BIO',
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'embedding', embedding_dim: 6 },
        token_characters: {
          type: 'character_encoding',
          embedding: { embedding_dim: 4, vocab_namespace: 'token_characters' },
          encoder: { type: 'gru', input_size: 4, hidden_size: 3, bidirectional: true },
          dropout: 0.1,
        },
      },
    },
    encoder: { type: 'lstm', input_size: 12, hidden_size: 8, num_layers: 2, dropout: 0.1, bidirectional: true },
    initializer: {
      regexes: [['^encoder.*weight_hh', { type: 'block_orthogonal', split_sizes: [8, 8] }], ['^encoder.*bias_hh', { type: 'lstm_hidden_bias' }], ['tag_projection_layer._module.weight', { type: 'xavier_normal' }]],
      prevent_regexes: ['l1_reverse'],
    },
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 4, sorting_keys: ['tokens'] } },
  trainer: {
    num_epochs: 8,
    patience: 5,
    grad_clipping: 5.0,
    validation_metric: '+f1-measure-overall',
    optimizer: { type: 'adam', lr: 0.05 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 2 },
  },
}

local gru(input, hidden) = { type: 'gru', input_size: input, hidden_size: hidden, num_layers: 2, dropout: 0.0, bidirectional: true };

{
  dataset_reader: {
    type: 'conll2003',
    tag_label: 'ner',
    feature_labels: ['pos'],
    token_indexers: {
      tokens: { type: 'single_id', lowercase_tokens: true },
      token_characters: { type: 'characters', min_padding_length: 1 },
    },
  },
  train_data_path: std.extVar('HERE') + '/conll.txt',
  validation_data_path: self.train_data_path,
  model: {
    type: 'crf_tagger',
    label_encoding: 'IOB1',
    constrain_crf_decoding: true,
    calculate_span_f1: true,
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'embedding', embedding_dim: 5 },
        token_characters: {
          type: 'character_encoding',
          embedding: { embedding_dim: 3, vocab_namespace: 'token_characters' },
          encoder: gru(3, 2),
        },
      },
    },
    encoder: gru(9, 4),
    feedforward: { input_dim: 8, num_layers: 1, hidden_dims: 6, activations: 'tanh' },
    regularizer: { regexes: [['transitions$', { type: 'l2', alpha: 0.1 }]] },
  },
  data_loader: { batch_size: 4 },
  trainer: { optimizer: 'adam', num_epochs: 1, cuda_device: -1 },
}

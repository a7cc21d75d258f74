local lstm(input) = { type: 'lstm', input_size: input, hidden_size: 4, num_layers: 1 };

{
  dataset_reader: {
    type: 'squad',
    tokenizer: { type: 'spacy', split_on_spaces: true },
    token_indexers: {
      tokens: { type: 'single_id', lowercase_tokens: true },
      token_characters: { type: 'characters', character_tokenizer: { byte_encoding: 'utf-8' }, min_padding_length: 2 },
    },
  },
  train_data_path: std.extVar('HERE') + '/squad.json',
  validation_data_path: self.train_data_path,
  model: {
    type: 'bidaf',
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'embedding', embedding_dim: 3, trainable: false },
        token_characters: {
          type: 'character_encoding',
          embedding: { num_embeddings: 260, embedding_dim: 2 },
          encoder: { type: 'cnn', embedding_dim: 2, num_filters: 3, ngram_filter_sizes: [1] },
        },
      },
    },
    num_highway_layers: 2,
    phrase_layer: lstm(6),
    matrix_attention: { type: 'linear', combination: 'x,y,x*y', tensor_1_dim: 4, tensor_2_dim: 4 },
    modeling_layer: lstm(16),
    span_end_encoder: lstm(28),
  },
  data_loader: { batch_sampler: { type: 'bucket', padding_noise: 0.0, batch_size: 4 } },
  trainer: { num_epochs: 1, grad_norm: 5.0, patience: 3, cuda_device: -1, optimizer: { type: 'adadelta', lr: 0.5, rho: 0.9 } },
}

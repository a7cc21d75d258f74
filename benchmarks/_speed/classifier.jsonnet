// What both frameworks train.
{
  dataset_reader: { type: 'text_classification_json', tokenizer: { type: 'whitespace' }, max_sequence_length: 400 },
  model: {
    type: 'basic_classifier',
    text_field_embedder: { token_embedders: { tokens: { type: 'embedding', embedding_dim: 100 } } },
    seq2vec_encoder: { type: 'lstm', input_size: 100, hidden_size: 256, num_layers: 2, bidirectional: true },
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 16 } },
  trainer: { cuda_device: -1, optimizer: { type: 'adam', lr: 0.001 } },
}

// The recommended classifier: one narrow BiLSTM layer with the gist detector. It suits 10,000 texts or more.
// For GloVe, set the `tokens` embedder's pretrained_file.
(import 'classifier.jsonnet') {
  dataset_reader+: { max_sequence_length: 1000 },
  vocabulary: { min_count: { tokens: 2 } },
  model+: {
    text_field_embedder+: { token_embedders+: { tokens+: { embedding_dim: 100, word_dropout: 0.2 } } },
    seq2vec_encoder: { type: 'lstm', hidden_size: 128, bidirectional: true },
    gist+: { temperature: 4 },
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 32 } },
  trainer+: {
    num_epochs: 4,
    // The vectors, which overfit, and a trainable detector learn slowly.
    optimizer: { type: 'adam', lr: 0.005, parameter_groups: [[['^_text_field_embedder|^gist'], { lr: 0.001 }]] },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.05 },
  },
}

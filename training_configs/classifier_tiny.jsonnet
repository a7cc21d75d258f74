// The classifier for about a thousand texts: narrower than classifier_small, and trained for longer.
// For GloVe, set the `tokens` embedder's pretrained_file.
(import 'classifier_small.jsonnet') {
  dataset_reader+: { max_sequence_length: 400 },
  vocabulary: {},
  model+: {
    seq2vec_encoder+: { hidden_size: 64 },
    gist+: { temperature: 1 },
    dropout: 0.2,
    feedforward+: { dropout: 0.2 },
    // The forget gates start open, so that the final states remember more than a text's ends.
    initializer: { regexes: [['^_seq2vec_encoder.*bias_hh', { type: 'lstm_hidden_bias' }]] },
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 16 } },
  trainer+: { num_epochs: 14, optimizer+: { lr: 0.006 } },
}

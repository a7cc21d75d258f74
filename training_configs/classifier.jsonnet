// The BiLSTM classifier with the gist detector (section 4.2 of the paper), at the paper's sizes.
// For GloVe, set the `tokens` embedder's pretrained_file. The controls replace `model.gist.source` with
// 'uniform' or 'untrained', or `model.gist` with null.
{
  dataset_reader: { type: 'classification', tokenizer: 'words', max_sequence_length: 400 },
  train_data_path: 'sample:sentiment/train.jsonl',
  validation_data_path: 'sample:sentiment/dev.jsonl',
  test_data_path: 'sample:sentiment/test.jsonl',
  validation_split: 0.125,
  model: {
    type: 'basic_classifier',
    text_field_embedder: {
      token_embedders: {
        tokens: {
          type: 'embedding',
          embedding_dim: 300,
          pretrained_file: null,
          pretrained_words: 80000,  // Words that training never sees get their vectors too.
          word_dropout: 0.05,  // Trains the unknown word, which stands for all others.
        },
      },
    },
    input_dropout: 0.35,
    seq2vec_encoder: { type: 'lstm', hidden_size: 256, num_layers: 2, bidirectional: true, dropout: 0.35 },
    gist: { source: 'detector', lambda: 0.5, temperature: 1 },
    dropout: 0.35,
    feedforward: { num_layers: 1, hidden_dims: 256, activations: 'relu', dropout: 0.35 },
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 16 } },
  trainer: {
    num_epochs: 6,
    validation_metric: '+accuracy',
    grad_norm: 2,
    use_amp: true,
    optimizer: { type: 'adam', lr: 0.001 },
  },
}

// OpenQA with the gist detector in its selector and its reader (section 4.3 of the paper), at the paper's sizes.
// `model.selector_gist` and `model.reader_gist` are the two switches: set either to null.
// For GloVe, set `vectors`: (import 'openqa.jsonnet') { vectors:: 'glove.840B.300d.txt' }
{
  vectors:: null,
  width:: 300,
  local reader = {
    type: 'questions',
    tokenizer: { type: 'words', lowercase: false, split_compounds: true },
  },
  local encoder = {
    embedder: {
      token_embedders: {
        tokens: {
          type: 'embedding',
          embedding_dim: $.width,
          pretrained_file: $.vectors,
          pretrained_words: 80000,  // Words that training never sees get their vectors too.
          word_dropout: 0.05,  // Trains the unknown word, which stands for all others.
        },
      },
    },
    layer: { type: 'lstm', hidden_size: 128, bidirectional: true },
    dropout: 0.35,
  },
  dataset_reader: reader { max_paragraphs: 50 },
  train_data_path: 'sample:questions/train.jsonl',
  validation_data_path: 'sample:questions/dev.jsonl',
  test_data_path: 'sample:questions/test.jsonl',
  model: {
    type: 'openqa',
    selector: encoder,
    reader: encoder { num_layers: 3 },
    gist_source: 'detector',
    selector_gist: { lambda: 0.5 },
    reader_gist: { lambda: 0.2 },
    joint_paragraphs: 16,
  },
  local batches(size) = { batch_size: size, shuffle: true },
  data_loader: batches(32),
  trainer: {
    num_epochs: 10,
    validation_metric: '+em',
    grad_norm: 10,
    use_amp: true,
    optimizer: { type: 'adamax', lr: 0.002 },
    stages: [
      { name: 'reader', loss: 'reader_loss', parameters: ['^reader'], data_loader: batches(256) },
      { name: 'selector', loss: 'selector_loss', parameters: ['^selector'], data_loader: batches(64) },
      { name: 'joint' },
    ],
  },
}

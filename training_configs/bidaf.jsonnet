// BiDAF (Seo et al. 2017), sized for a CPU. The paper has two highway layers, and LSTMs of 100.
// For GloVe, set `vectors`: (import 'bidaf.jsonnet') { vectors:: 'glove.6B.100d.txt' }
local lstm = { type: 'lstm', hidden_size: 32, bidirectional: true };

{
  vectors:: null,
  dataset_reader: {
    type: 'squad',
    tokenizer: { type: 'words', lowercase: false, split_compounds: true },
    token_indexers: {
      tokens: { type: 'single_id', lowercase_tokens: true },
      token_characters: { type: 'characters' },
    },
  },
  train_data_path: 'sample:passages/train.jsonl',
  validation_data_path: 'sample:passages/dev.jsonl',
  test_data_path: 'sample:passages/test.jsonl',
  model: {
    type: 'bidaf',
    text_field_embedder: {
      token_embedders: {
        // The vectors are frozen, so that words which training never saw can use them too.
        tokens: {
          type: 'embedding',
          embedding_dim: 100,
          pretrained_file: $.vectors,
          pretrained_words: 400000,
          trainable: $.vectors == null,
          word_dropout: 0.01,
        },
        token_characters: {
          type: 'character_encoding',
          embedding: { embedding_dim: 8 },
          encoder: { type: 'cnn', num_filters: 28, ngram_filter_sizes: [3] },
        },
      },
    },
    num_highway_layers: 1,
    phrase_layer: lstm { hidden_size: 48 },
    matrix_attention: { type: 'linear', combination: 'x,y,x*y' },
    modeling_layer: lstm,
    span_end_encoder: lstm,
    dropout: 0.1,
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 32, padding_noise: 0.05 } },
  trainer: {
    num_epochs: 3,
    validation_metric: '+f1',
    grad_norm: 5.0,
    optimizer: { type: 'adam', lr: 0.005 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.03 },
  },
}

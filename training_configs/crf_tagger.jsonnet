// A BiLSTM-CRF on words and characters (Lample et al. 2016; Ma and Hovy 2016), sized for a CPU.
// For GloVe, set `vectors`: (import 'crf_tagger.jsonnet') { vectors:: 'glove.6B.100d.txt' }
{
  vectors:: null,
  dataset_reader: {
    type: 'conll2003',
    convert_to_coding_scheme: 'BIOUL',
    token_indexers: {
      tokens: { type: 'single_id', lowercase_tokens: true },
      token_characters: { type: 'characters', character_tokenizer: { start_tokens: ['<w>'], end_tokens: ['</w>'] } },
    },
  },
  train_data_path: 'sample:entities/train.txt',
  validation_data_path: 'sample:entities/dev.txt',
  test_data_path: 'sample:entities/test.txt',
  model: {
    type: 'crf_tagger',
    label_encoding: 'BIOUL',
    text_field_embedder: {
      token_embedders: {
        // The vectors are frozen, so that words which training never saw can use them too.
        tokens: {
          type: 'embedding',
          embedding_dim: 100,
          pretrained_file: $.vectors,
          pretrained_words: 400000,
          trainable: $.vectors == null,
          word_dropout: 0.05,
        },
        token_characters: {
          type: 'character_encoding',
          embedding: { embedding_dim: 16 },
          encoder: { type: 'cnn', num_filters: 64, ngram_filter_sizes: [3] },
        },
      },
    },
    encoder: { type: 'lstm', hidden_size: 128, bidirectional: true },
    dropout: 0.3,
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 32 } },
  trainer: {
    num_epochs: 12,
    validation_metric: '+f1-measure-overall',
    grad_norm: 5.0,
    optimizer: { type: 'adam', lr: 0.006 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.03 },
  },
}

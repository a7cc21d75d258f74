// What the gist detector's teacher and student share.
{
  sample:: {
    train_data_path: 'sample:articles/train.jsonl',
    validation_data_path: 'sample:articles/dev.jsonl',
    test_data_path: 'sample:articles/test.jsonl',
  },
  indexers:: { tokens: 'single_id', characters: 'characters' },
  // Word vectors beside a char-CNN. For GloVe, set the `tokens` embedder's pretrained_file.
  embedder(words, filters):: {
    token_embedders: {
      tokens: { type: 'embedding', embedding_dim: words, pretrained_file: null, scaled: true },
      characters: {
        type: 'character_encoding',
        embedding: { embedding_dim: 16 },
        encoder: { type: 'cnn', num_filters: filters, ngram_filter_sizes: [5] },
      },
    },
  },
  batches:: { batch_sampler: { type: 'bucket', batch_size: 16 } },
  trainer:: { grad_norm: 2, patience: 2, num_epochs: 10, optimizer: { type: 'adam', lr: 0.0004 } },
}

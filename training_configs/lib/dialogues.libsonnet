// What Dial2Desc and its baselines share: the data, the regularisation, the schedule, the search and the metrics.
{
  dropout:: 0.2,
  embedding_dim:: 256,
  dataset_reader: { type: 'dialogues', target_max_tokens: 15 },
  train_data_path: 'sample:dialogues/train.jsonl',
  validation_data_path: 'sample:dialogues/dev.jsonl',
  test_data_path: 'sample:dialogues/test.jsonl',
  vocabulary: { min_count: { tokens: 3 }, max_vocab_size: 20000 },
  model: {
    type: 'seq2seq',
    scorer: 'captions',
    output_key: 'description',
    source_embedder: {
      token_embedders: {
        tokens: { type: 'embedding', embedding_dim: $.embedding_dim, scaled: true, word_dropout: $.dropout / 2 },
      },
    },
    dropout: $.dropout,
    beam_search: {
      beam_size: 5,
      min_steps: 5,
      max_steps: 15,
      final_sequence_scorer: { type: 'length-normalized-sequence-log-prob', length_penalty: 1.0 },
      constraints: [{ type: 'repeated-ngram-blocking', ngram_size: 2 }],
    },
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 32 } },
  trainer: {
    num_epochs: 10,
    validation_metric: '+cider',
    grad_norm: 1.0,
    optimizer: { type: 'adamw', lr: 0.001, betas: [0.9, 0.98], weight_decay: 0.1 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.05 },
  },
}

// What the style transfer models and their evaluators share: the data and the vocabulary.
{
  dataset_reader: { type: 'styles' },
  train_data_path: 'sample:reviews/train.jsonl',
  validation_data_path: 'sample:reviews/dev.jsonl',
  test_data_path: 'sample:reviews/test.jsonl',
  vocabulary: { min_count: { tokens: 5 }, max_vocab_size: 10000 },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 64 } },
}

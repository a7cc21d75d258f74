// A classifier of pairs on a small pretrained encoder, which reads both texts at once. It needs the extra `hf`.
(import 'classifier.jsonnet') {
  dataset_reader+: { type: 'text_pairs' },
  train_data_path: 'sample:pairs/train.jsonl',
  validation_data_path: 'sample:pairs/dev.jsonl',
  test_data_path: 'sample:pairs/test.jsonl',
  data_loader+: { batch_sampler+: { padding_noise: 0.1 } },
  trainer+: { num_epochs: 3 },
}

// What the recipes for titles share: chats with `topics`, and outputs of a few words.
{
  dataset_reader+: { target_key: 'topics', source_max_tokens: 400, target_max_tokens: 8 },
  train_data_path: 'sample:chats/train.jsonl',
  validation_data_path: 'sample:chats/dev.jsonl',
  test_data_path: 'sample:chats/test.jsonl',
  model+: { output_key: 'title', beam_search+: { min_steps: 1, max_steps: 12 } },
}

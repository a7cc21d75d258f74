// flan-t5-small in Dial2Desc's place. It needs the extra `hf`, and downloads the model.
(import '../lib/flan_t5.libsonnet') + {
  dataset_reader: {
    type: 'dialogues',
    tokenizer: 'whitespace',
    turn_separator: '|',
    source_max_tokens: 400,
    target_max_tokens: 15,
  },
  train_data_path: 'sample:dialogues/train.jsonl',
  validation_data_path: 'sample:dialogues/dev.jsonl',
  test_data_path: 'sample:dialogues/test.jsonl',
  model+: {
    prefix: 'Describe the picture:',
    scorer: 'captions',
    output_key: 'description',
    beam_search+: { min_steps: 5, max_steps: 24 },
  },
  trainer+: { validation_metric: '+cider' },
}

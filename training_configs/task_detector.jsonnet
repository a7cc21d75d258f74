// A detector for your own task: the student of a classifier's soft targets, which `distill` writes.
(import 'detector.jsonnet') + {
  validation_split: 0.05,  // Where the data has no dev file.
  model+: { ranking: 'scores', text_field_embedder+: { token_embedders+: { tokens+: { scaled: true, word_dropout: 0.1 } } } },
  trainer+: { num_epochs: 3 },
}

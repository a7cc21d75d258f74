// The recurrent baselines, at the sizes that Dial2Desc's paper gives them.
(import 'dialogues.libsonnet') + {
  embedding_dim:: 128,
  // These encoders read a dialogue as one text, so a token marks where each turn ends.
  dataset_reader+: { turn_separator: '|' },
  model+: {
    encoder: { type: 'lstm', hidden_size: 256, bidirectional: true },
    decoder: { type: 'lstm', hidden_size: 256, attention: 'additive', dropout: $.dropout, coverage: false },
    head: { copy: true, label_smoothing: 0.1 },
  },
  trainer+: { optimizer+: { lr: 0.003 } },
}

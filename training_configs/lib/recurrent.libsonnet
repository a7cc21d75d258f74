// The recurrent baselines, at the sizes that Dial2Desc's paper gives them.
(import 'dialogues.libsonnet') + {
  // These encoders read a dialogue as one text, so a token marks where each turn ends.
  dataset_reader+: { turn_separator: '|' },
  model+: {
    source_embedder: { token_embedders: { tokens: { type: 'embedding', embedding_dim: 128, scaled: true } } },
    dropout: 0.2,
    encoder: { type: 'lstm', hidden_size: 256, bidirectional: true },
    decoder: { type: 'lstm', hidden_size: 256, attention: 'additive', dropout: 0.2, coverage: false },
    head: { copy: true, label_smoothing: 0.1 },
  },
  trainer+: { optimizer+: { lr: 0.003 } },
}

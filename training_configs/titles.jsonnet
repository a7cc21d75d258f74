// Dial2Desc, to give a chat a title of a few words.
(import 'dial2desc.jsonnet') + (import 'lib/titles.libsonnet') + {
  dropout:: 0.1,
  trainer: (import 'lib/dialogues.libsonnet').trainer { num_epochs: 6, learning_rate_scheduler+: { warmup_ratio: 0.08 } },
}

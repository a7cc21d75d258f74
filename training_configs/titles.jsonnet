// Dial2Desc, to give a chat a title of a few words.
(import 'dial2desc.jsonnet') + (import 'lib/titles.libsonnet') + {
  dropout:: 0.1,
  trainer: (import 'lib/dialogues.libsonnet').trainer,
}

// flan-t5-small, to give a chat a title of a few words. It needs the extra `hf`, and downloads the model.
(import 'descriptions.jsonnet') + (import '../lib/titles.libsonnet') + {
  dataset_reader+: { turn_separator: null },  // Punctuation already ends a chat's turns.
  model+: { prefix: 'What is the topic of this conversation?' },
  data_loader+: { batch_sampler+: { batch_size: 8 } },
  trainer+: { optimizer+: { lr: 0.0004 } },
}

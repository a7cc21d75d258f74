// titles, for data to which `distill outputs:TEACHER` has added one title for each chat.
(import 'titles.jsonnet') + {
  vocabulary+: { min_count: { tokens: 6 } },  // A chat's words are counted once for each of its titles.
  trainer+: { num_epochs: 4, learning_rate_scheduler+: { warmup_ratio: 0.04 } },
}

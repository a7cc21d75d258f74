// See et al.'s (2017) baseline: the pointer-generator without its pointer.
(import 'pgn.jsonnet') + {
  model+: { head+: { copy: false } },
}

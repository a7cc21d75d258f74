// Dial2Desc without co-attention between paired utterances (equations 10 to 12).
(import '../dial2desc.jsonnet') + {
  model+: { encoder+: { co_attention: false } },
}

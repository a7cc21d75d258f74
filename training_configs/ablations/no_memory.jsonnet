// Dial2Desc without the memory layer: the decoder attends to the second LSTM's states (equation 15).
(import '../dial2desc.jsonnet') + {
  model+: { encoder+: { memory: 'pass_through' } },
}

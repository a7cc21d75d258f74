// Dial2Desc without the dense connection: the second LSTM does not see the word embeddings (equations 13 and 14).
(import '../dial2desc.jsonnet') + {
  model+: { encoder+: { dense_connection: false } },
}

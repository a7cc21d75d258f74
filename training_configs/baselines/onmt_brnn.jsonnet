// OpenNMT's brnn with copying: the directions share 256 units, and the target has its own embeddings.
(import '../lib/recurrent.libsonnet') + {
  model+: {
    encoder+: { hidden_size: 128 },
    target_embedder: { embedding_dim: 128, scaled: true },
    decoder+: { input_feeding: 'output' },
  },
}

// Dial2Desc, to give a chat a title of a few words. Titles hold few words to learn from, so the model is narrow,
// and it is told how rare and how repeated each word is. Many titles fit a chat, so it chooses by consensus.
(import 'dial2desc.jsonnet') + (import 'lib/titles.libsonnet') + {
  local layers = { feedforward_hidden_dim: 128, num_attention_heads: 2 },
  dropout:: 0.1,
  embedding_dim:: 64,
  model+: {
    source_embedder+: { token_embedders+: { tokens+: { word_dropout: 0.15 }, features: { type: 'surface_features' } } },
    encoder+: { hidden_size: 32, memory+: layers },
    decoder+: layers,
    head+: { repetition_dim: 16 },
    beam_search+: { constraints+: ['doubled-token-blocking'] },
    consensus: true,
  },
  trainer: (import 'lib/dialogues.libsonnet').trainer {
    num_epochs: 5,
    optimizer+: { lr: 0.006 },
    learning_rate_scheduler+: { warmup_ratio: 0.08 },
  },
}

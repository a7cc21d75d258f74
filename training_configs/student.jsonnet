// The gist detector as its paper has it (section 3.2), for soft targets distilled at temperature 4.
// detector is the recipe of the one that ships with gistnlp.
local articles = import 'lib/articles.libsonnet';

articles.sample {
  dataset_reader: { type: 'salience', token_indexers: articles.indexers },
  vocabulary: { min_count: { tokens: 3 }, max_vocab_size: { tokens: 50000 } },
  model: {
    type: 'gist_detector',
    text_field_embedder: articles.embedder(words=100, filters=50) + {
      token_embedders+: { tokens+: { pretrained_words: 80000 } },
    },
    encoder: { type: 'lstm', hidden_size: 128, bidirectional: true },
    num_attention_heads: 8,
    hidden_dim: 256,
    dropout: 0.35,
    temperature: 4,
  },
  data_loader: articles.batches,
  trainer: articles.trainer,
}

// OpenQA with the gist detector, sized for a CPU. It learns from each question's first three paragraphs.
// For GloVe, set `vectors`: (import 'openqa_small.jsonnet') { vectors:: 'glove.6B.100d.txt' }
(import 'openqa.jsonnet') {
  width:: 100,
  local reader = super.dataset_reader + {
    token_indexers: {
      tokens: { type: 'single_id', lowercase_tokens: true },
      token_characters: { type: 'characters' },
    },
  },
  dataset_reader: reader { max_paragraphs: 3 },
  validation_dataset_reader: reader { max_paragraphs: null },
  // The vectors are frozen, so that words which training never saw can use them too.
  vocabulary: { min_count: { tokens: 5 } } + if $.vectors == null then {} else {
    pretrained_files: { tokens: $.vectors },
    min_pretrained_embeddings: { tokens: 80000 },
  },
  local encoder(size) = {
    embedder: {
      token_embedders: {
        tokens: {
          type: 'embedding',
          embedding_dim: $.width,
          pretrained_file: $.vectors,
          trainable: $.vectors == null,
        },
        token_characters: {
          type: 'character_encoding',
          embedding: { embedding_dim: 8 },
          encoder: { type: 'cnn', num_filters: 16, ngram_filter_sizes: [2] },
        },
      },
    },
    layer: { type: 'lstm', hidden_size: size, bidirectional: true },
    dropout: 0.2,
    prefix_feature: true,
  },
  model+: {
    selector: encoder(32),
    reader: encoder(64) { num_layers: 2 },
    rank_feature: true,
    top_paragraphs: 5,
  },
  local adam(rate) = { type: 'adam', lr: rate },
  trainer+: {
    num_epochs: 1,
    validation_metric: '+f1',
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.03 },
    stages: [
      { name: 'reader', loss: 'reader_loss', parameters: ['^reader'], optimizer: adam(0.004), num_epochs: 2 },
      { name: 'selector', loss: 'selector_loss', parameters: ['^selector'], optimizer: adam(0.004) },
      { name: 'joint', optimizer: adam(0.001) },
    ],
  },
}

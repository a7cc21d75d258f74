// What both frameworks train. The large sizes and their batches are those of allennlp-models' ner.jsonnet and
// esim.jsonnet, and the small ones are those of our bundled configs.
local lstm(input, hidden, layers=1) = { type: 'lstm', input_size: input, hidden_size: hidden, num_layers: layers, bidirectional: true };
local layer(input, output, activation='relu') = { input_dim: input, hidden_dims: output, num_layers: 1, activations: activation };
local words = { tokens: { type: 'single_id', lowercase_tokens: true } };
local buckets(size) = { batch_sampler: { type: 'bucket', batch_size: size } };
local trainer = { cuda_device: -1, grad_norm: 5.0, optimizer: { type: 'adam', lr: 0.001 } };

local tagger(width, filters, hidden, layers, batches) = {
  dataset_reader: {
    type: 'conll2003',
    convert_to_coding_scheme: 'BIOUL',
    token_indexers: words { token_characters: { type: 'characters', min_padding_length: 3 } },
  },
  model: {
    type: 'crf_tagger',
    label_encoding: 'BIOUL',
    dropout: 0.5,
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'embedding', embedding_dim: width },
        token_characters: {
          type: 'character_encoding',
          embedding: { embedding_dim: 16, vocab_namespace: 'token_characters' },
          encoder: { type: 'cnn', embedding_dim: 16, num_filters: filters, ngram_filter_sizes: [3] },
        },
      },
    },
    encoder: lstm(width + filters, hidden, layers),
  },
  data_loader: batches,
  trainer: trainer,
};

local esim(width, hidden, batches) = {
  dataset_reader: { type: 'snli', tokenizer: 'whitespace', token_indexers: words },
  model: {
    type: 'esim',
    text_field_embedder: { token_embedders: { tokens: { type: 'embedding', embedding_dim: width } } },
    encoder: lstm(width, hidden),
    matrix_attention: { type: 'dot_product' },
    projection_feedforward: layer(8 * hidden, hidden),
    inference_encoder: lstm(hidden, hidden),
    output_feedforward: layer(8 * hidden, hidden),
    output_logit: layer(hidden, 3, 'linear'),
  },
  data_loader: batches,
  trainer: trainer,
};

{
  'crf_tagger, large': tagger(50, 128, 200, 2, { batch_size: 64 }),
  'crf_tagger, small': tagger(100, 64, 128, 1, buckets(32)),
  'esim, large': esim(300, 300, buckets(64)),
  'esim, small': esim(100, 64, buckets(32)),
}

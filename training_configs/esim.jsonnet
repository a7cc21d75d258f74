// ESIM (Chen et al. 2017), sized for a CPU and some thousands of pairs.
// For GloVe, set `vectors`: (import 'esim.jsonnet') { vectors:: 'glove.6B.100d.txt' }
local lstm = { type: 'lstm', hidden_size: 64, bidirectional: true };
local layer = { num_layers: 1, hidden_dims: 64, activations: 'relu' };

{
  vectors:: null,
  dataset_reader: { type: 'text_pairs', tokenizer: 'words' },
  train_data_path: 'sample:pairs/train.jsonl',
  validation_data_path: 'sample:pairs/dev.jsonl',
  test_data_path: 'sample:pairs/test.jsonl',
  model: {
    type: 'esim',
    text_field_embedder: {
      token_embedders: {
        // The vectors are frozen, so that words which training never saw can use them too.
        tokens: {
          type: 'embedding',
          embedding_dim: 100,
          pretrained_file: $.vectors,
          pretrained_words: 400000,
          trainable: $.vectors == null,
          word_dropout: 0.01,
        },
      },
    },
    encoder: lstm,
    matrix_attention: 'dot_product',
    projection_feedforward: layer,
    inference_encoder: lstm,
    output_feedforward: layer,
    dropout: 0.2,
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 32, padding_noise: 0.3 } },
  trainer: {
    num_epochs: 20,
    validation_metric: '+accuracy',
    grad_norm: 5.0,
    optimizer: { type: 'adam', lr: 0.003 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.05 },
  },
}

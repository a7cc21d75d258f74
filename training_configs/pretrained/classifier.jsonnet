// A classifier on a small pretrained encoder. It needs the extra `hf`, and downloads the model.
local model_name = 'sentence-transformers/all-MiniLM-L6-v2';
local subwords = { type: 'pretrained_transformer', model_name: model_name };

{
  dataset_reader: {
    type: 'classification',
    tokenizer: subwords { max_length: 256 },
    token_indexers: { tokens: subwords },
  },
  train_data_path: 'sample:sentiment/train.jsonl',
  validation_data_path: 'sample:sentiment/dev.jsonl',
  test_data_path: 'sample:sentiment/test.jsonl',
  model: {
    type: 'basic_classifier',
    text_field_embedder: { token_embedders: { tokens: subwords { eval_mode: true } } },
    seq2vec_encoder: { type: 'boe', averaged: true },  // This encoder was trained for the mean, not for [CLS].
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 16, padding_noise: 0.02 } },
  trainer: {
    num_epochs: 1,
    use_amp: true,
    validation_metric: '+accuracy',
    grad_norm: 1.0,
    no_grad: ['word_embeddings'],
    optimizer: { type: 'huggingface_adamw', lr: 0.0001 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.06 },
  },
}

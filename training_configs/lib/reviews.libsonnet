// What the style transfer models and their evaluators share: the data, the vocabulary and the adversaries.
{
  dataset_reader: { type: 'styles' },
  train_data_path: 'sample:reviews/train.jsonl',
  validation_data_path: 'sample:reviews/dev.jsonl',
  test_data_path: 'sample:reviews/test.jsonl',
  vocabulary: { min_count: { tokens: 5 }, max_vocab_size: 10000 },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 64 } },

  // The phase that trains the model's part called `name`, on its `name_loss`.
  adversary(name, lr=0.001, steps=1):: {
    name: name,
    loss: name + '_loss',
    parameters: ['^' + name],
    steps: steps,
    optimizer: { type: 'adam', lr: lr, betas: [0.5, 0.999] },
  },
}

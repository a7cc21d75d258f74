// The settings of Dial2Desc's paper, to lay over a config. They assume its 98,256 training dialogues.
// Where the paper is silent, they follow the recipes of OpenNMT-py and of See et al.
local common = {
  dataset_reader+: { max_turn_tokens: 20 },
  // min_count is not the paper's. Without it, data of under 20,000 distinct words never trains the unknown word.
  vocabulary: { min_count: { tokens: 2 }, max_vocab_size: 20000 },
  model+: {
    source_embedder+: { token_embedders+: { tokens+: { word_dropout: 0 } } },
    head+: { tie_embeddings: false, label_smoothing: 0 },
    beam_search: { beam_size: 5, min_steps: 5, max_steps: 15 },
  },
};
local layers = { num_attention_heads: 8, feedforward_hidden_dim: 2048, dropout_prob: 0.2, inner_dropout: 0.2 };

{
  layers:: layers,
  transformer:: common {
    model+: { dropout: 0.2, decoder+: layers { num_layers: 4, pointer: 'first_head' } },
    data_loader: { batch_sampler: { type: 'max_tokens_sampler', max_tokens: 4096 } },
    trainer: {
      num_epochs: 25,
      validation_metric: '+cider',
      num_gradient_accumulation_steps: 4,
      optimizer: { type: 'adam', betas: [0.9, 0.98], eps: 1e-9 },
      learning_rate_scheduler: { type: 'noam', model_size: 256, warmup_steps: 8000, factor: 2 },
    },
  },
  recurrent:: common {
    model+: { dropout: 0, decoder+: { dropout: 0, attention: 'additive' } },
    data_loader: { batch_sampler: { type: 'bucket', batch_size: 16 } },
    trainer: {
      num_epochs: 20,
      validation_metric: '+cider',
      grad_norm: 2,
      optimizer: { type: 'adagrad', lr: 0.15, initial_accumulator_value: 0.1 },
    },
  },
}

// What fine-tunes flan-t5-small on a CPU. Any T5 fits here. For BART, also leave out transformer_kwargs and no_grad.
{
  model: {
    type: 'pretrained_seq2seq',
    model_name: 'google/flan-t5-small',
    transformer_kwargs: { dropout_rate: 0 },  // One epoch sees no record twice.
    int8: true,
    beam_search: {
      beam_size: 4,
      final_sequence_scorer: { type: 'length-normalized-sequence-log-prob', length_penalty: 1.0 },
      constraints: [{ type: 'repeated-ngram-blocking', ngram_size: 3 }],
    },
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 16, padding_noise: 0.02 } },
  trainer: {
    num_epochs: 1,
    use_amp: true,
    grad_norm: 1.0,
    no_grad: ['shared'],  // The subwords' vectors.
    optimizer: { type: 'huggingface_adamw', lr: 0.0007, betas: [0.9, 0.98] },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.04 },
  },
}

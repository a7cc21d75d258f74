// ARAE (Zhao et al. 2018), sized for a CPU. For the Gist Detector paper's ARAE + GD, pass -o '{"model.gist": {}}'.
local adversary = (import 'lib/reviews.libsonnet').adversary;
local autoencoder = ['^(embedding|encoder|gist|decoders|head)'];

(import 'lib/reviews.libsonnet') + {
  model: {
    type: 'arae',
    embedding: { embedding_dim: 128, scaled: true },
    encoder: { type: 'lstm', hidden_size: 64, bidirectional: true },
    hidden_size: 192,
    share_embeddings: true,
    head: { shortlist: 1000, tie_embeddings: true },
    code_scale: 10,
    noise: 0.07,
    confusion_weight: 2,
  },
  trainer: {
    num_epochs: 10,
    use_amp: true,
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.02 },
    phases: [
      // One pass of the encoder serves all three of its losses.
      { parameters: autoencoder, optimizer: { type: 'adam', lr: 0.003, betas: [0.9, 0.98] }, grad_norm: 1 },
      adversary('classifier'),
      adversary('critic'),
      adversary('generator'),
    ],
  },

  // The original's six updates and their optimizers, to put in place of trainer.phases.
  local descent(name, parameters=['^(embedding|encoder|gist)']) = {
    name: name,
    loss: name + '_loss',
    parameters: parameters,
    optimizer: { type: 'sgd', lr: 1 },
    grad_norm: 1,
  },
  original_phases:: [
    descent('reconstruction', autoencoder),
    adversary('classifier', 0.0001),
    descent('confusion'),
    adversary('critic', 0.0001, steps=5),
    adversary('generator', 0.0001),
    descent('prior'),
  ],
}

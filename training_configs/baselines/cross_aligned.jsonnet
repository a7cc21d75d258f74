// The cross-aligned autoencoder (Shen et al. 2017), sized for a CPU.
local autoencoder(lr) = {
  parameters: ['^(?!discriminators|classifier)'],
  optimizer: { type: 'adam', lr: lr, betas: [0.9, 0.98] },
  grad_norm: 1,
};
local adversary = (import '../lib/reviews.libsonnet').adversary;

(import '../lib/reviews.libsonnet') + {
  model: {
    type: 'cross_aligned',
    embedding: { embedding_dim: 128, scaled: true },
    hidden_size: 192,
    style_dim: 64,
    head: { shortlist: 1000, tie_embeddings: true },
    discriminator: { type: 'cnn', num_filters: 64, ngram_filter_sizes: [1, 2, 3], conv_layer_activation: 'leaky_relu' },
    dropout: 0.1,
    shuffle_distance: 0,
    noise: 0.9,
    confusion_weight: 3,
    adversarial_weight: 0.2,
  },
  trainer: {
    use_amp: true,
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.02 },
    stages: [
      // The paper's aligned autoencoder makes no roll-outs, so it is a start at a third of the cost.
      {
        name: 'aligned',
        num_epochs: 10,
        phases: [autoencoder(0.004) { loss: 'reconstruction_loss' }, adversary('classifier')],
      },
      {
        name: 'cross-aligned',
        num_epochs: 1,
        phases: [autoencoder(0.001), adversary('classifier'), adversary('discriminator')],
      },
    ],
  },
}

// The cross-aligned autoencoder (Shen et al. 2017), sized for a CPU.
local autoencoder = {
  parameters: ['^(?!discriminators)'],
  optimizer: { type: 'adam', lr: 0.004, betas: [0.9, 0.98] },
  grad_norm: 1,
};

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
    noise: 0.3,
  },
  trainer: {
    use_amp: true,
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_ratio: 0.02 },
    stages: [
      // Roll-outs take most of the time, and teach little until the decoder can write.
      autoencoder { name: 'reconstruction', loss: 'reconstruction_loss', num_epochs: 1 },
      {
        name: 'alignment',
        num_epochs: 1,
        phases: [
          autoencoder { optimizer+: { lr: 0.002 } },
          {
            name: 'discriminator',
            loss: 'discriminator_loss',
            parameters: ['^discriminators'],
            optimizer: { type: 'adam', lr: 0.001, betas: [0.5, 0.999] },
          },
        ],
      },
    ],
  },
}

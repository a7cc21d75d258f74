// ARAE for texts of about a hundred words. It has a wider code, noise that decays, and a skip connection to the head.
// The gist is what lets the code hold such a text's words: pass -o '{"model.gist": null}' for the plain ARAE.
local arae = import 'arae.jsonnet';
local autoencoder = arae.trainer.phases[0];

arae {
  model+: {
    embedding+: { embedding_dim: 256 },
    encoder+: { hidden_size: 128 },
    gist: {},
    skip_connection: true,
    skip_weight: 1.5,
    noise: 0.05,
    noise_decay: 0.995,
    confusion_weight: 0.5,
    // The code says which words a text has, but not which are still to come, so a plain greedy search repeats them.
    beam_search: {
      beam_size: 1,
      max_steps: 200,
      constraints: [{ type: 'repeated-ngram-blocking', ngram_size: 3 }, { type: 'frequency-penalty', penalty: 3, spared: 40 }],
    },
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 16 } },
  trainer: {
    use_amp: true,
    learning_rate_scheduler: arae.trainer.learning_rate_scheduler,
    stages: [
      { name: 'autoencoder', num_epochs: 5, phases: [autoencoder { loss: 'reconstruction_loss', optimizer+: { lr: 0.004 } }] },
      { name: 'adversarial', num_epochs: 1, phases: [autoencoder { optimizer+: { lr: 0.001 } }] + arae.trainer.phases[1:] },
    ],
  },
}

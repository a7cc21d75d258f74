// The recipe of bundled:describer: dial2desc, and then two stages that the paper does not have. The first learns when
// a word may be repeated, and the second maximises CIDEr.
(import 'dial2desc.jsonnet') + {
  local repetition = '^head.repetition',
  model+: {
    head+: { repetition_dim: 32 },
    reward: 'cider',
    // This search has no constraints, so the reward also teaches the model itself not to repeat words.
    reward_search: { beam_size: 5, min_steps: 5, max_steps: 15 },
    likelihood_weight: 0.05,
    familiar_rarity: 4.4,  // Fewer than 1% of VisDial's dev dialogues are above it.
    beam_search+: { constraints+: ['doubled-token-blocking'] },
  },
  trainer+: {
    stages: [
      { name: 'likelihood', parameters: ['^(?!head.repetition)'] },
      {
        name: 'repetition',
        num_epochs: 1,
        parameters: [repetition],
        optimizer: { type: 'adam', lr: 0.01 },
        data_loader: $.data_loader { batches_per_epoch: 160 },
      },
      {
        name: 'reward',
        loss: 'self_critical',
        num_epochs: 2,
        parameters: ['^(decoder|head)'],
        optimizer: { type: 'adam', lr: 0.00015, betas: [0.9, 0.98], parameter_groups: [[[repetition], { lr: 0.002 }]] },
      },
    ],
  },
}

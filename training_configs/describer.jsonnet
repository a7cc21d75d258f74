// The recipe of bundled:describer: dial2desc, and then a stage that maximises CIDEr, which the paper does not have.
(import 'dial2desc.jsonnet') + {
  model+: {
    reward: 'cider',
    likelihood_weight: 0.05,
    familiar_rarity: 4.4,  // Fewer than 1% of VisDial's dev dialogues are above it.
    beam_search+: { constraints+: ['doubled-token-blocking'] },
  },
  trainer+: {
    stages: [
      { name: 'likelihood' },
      {
        name: 'reward',
        loss: 'self_critical',
        num_epochs: 2,
        parameters: ['^(decoder|head)'],
        optimizer: { type: 'adam', lr: 0.00015, betas: [0.9, 0.98] },
      },
    ],
  },
}

// The teacher, with See et al.'s coverage switched on for a short last stage.
(import 'teacher.jsonnet') + {
  model+: { decoder+: { coverage: true } },
  trainer+: {
    stages: [
      { name: 'likelihood', loss: 'without_coverage' },
      { name: 'coverage', num_epochs: 1, data_loader: $.data_loader { batches_per_epoch: 3000 } },
    ],
  },
}

// flan-t5-small as a summarizer, which `distill` takes as a teacher. It needs the extra `hf`, and downloads the model.
(import '../lib/flan_t5.libsonnet') + (import '../lib/articles.libsonnet').sample + {
  dataset_reader: { type: 'summaries', tokenizer: 'whitespace', source_max_tokens: 400, target_max_tokens: 100 },
  model+: { prefix: 'summarize:', scorer: 'rouge', output_key: 'summary', beam_search+: { max_steps: 140 } },
  data_loader+: { batch_sampler+: { batch_size: 8 } },
  trainer+: { optimizer+: { lr: 0.0004 } },
}

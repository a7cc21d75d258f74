// The gist detector's teacher, a pointer-generator (section 3.1 of the paper), at the paper's sizes.
// teacher_small suits a CPU, and teacher_coverage adds coverage as a last stage.
local articles = import 'lib/articles.libsonnet';

articles.sample {
  dataset_reader: { type: 'summaries', token_indexers: articles.indexers },
  vocabulary: { min_count: { tokens: 3 }, max_vocab_size: { tokens: 50000 } },
  model: {
    type: 'seq2seq',
    scorer: 'rouge',
    output_key: 'summary',
    source_embedder: articles.embedder(words=300, filters=100),
    dropout: 0.35,
    encoder: { type: 'lstm', hidden_size: 256, num_layers: 2, bidirectional: true, dropout: 0.35 },
    decoder: { type: 'lstm', hidden_size: 256, num_layers: 2, attention: 'additive', input_feeding: 'none', dropout: 0.35 },
    head: { copy: true },
    beam_search: {
      beam_size: 4,
      max_steps: 100,
      final_sequence_scorer: 'length-normalized-sequence-log-prob',
      constraints: [{ type: 'repeated-ngram-blocking', ngram_size: 3 }],
    },
  },
  data_loader: articles.batches,
  trainer: articles.trainer,
}

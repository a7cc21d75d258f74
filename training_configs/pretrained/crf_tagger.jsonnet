// A CRF tagger on a small pretrained encoder. It needs the extra `hf`, and downloads the model.
local subwords = { type: 'pretrained_transformer_mismatched', model_name: 'sentence-transformers/all-MiniLM-L6-v2' };
local base = import '../crf_tagger.jsonnet';

base {
  // The encoder reads lower case, so the characters stay, to show the capitals.
  dataset_reader+: { token_indexers+: { tokens: subwords } },
  model+: {
    text_field_embedder+: { token_embedders+: { tokens: subwords { eval_mode: true } } },
    dropout: 0.2,
  },
  trainer+: {
    num_epochs: 4,
    use_amp: true,
    no_grad: ['word_embeddings'],
    optimizer: { type: 'adam', lr: 0.004, parameter_groups: [[['transformer_model'], { lr: 0.0001 }]] },
    learning_rate_scheduler+: { warmup_ratio: 0.06 },
  },
}

// The style editor, with a frozen language model that prefers the edits that read well. It needs the extra `hf`, and
// downloads the model.
(import '../style_editor.jsonnet') + {
  model+: { backbone: { model_name: 'distilbert/distilgpt2' }, search: { fluency_weight: 0.5 } },
}

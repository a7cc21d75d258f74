"""Tiny Hugging Face models with random weights, in folders, so that no test needs the hub."""

import functools
import importlib.util
import string
import tempfile
from pathlib import Path

import pytest
import torch

HAS_EXTRA = importlib.util.find_spec("transformers") is not None
STAND_INS = {
    "google/flan-t5-small": "t5",
    "sentence-transformers/all-MiniLM-L6-v2": "bert",
    "distilbert/distilbert-base-uncased": "bert",
    "distilbert/distilgpt2": "gpt2",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "bert",
}
WIDTH = 8
_WORDS = ["the", "is", "it", "a", "yes", "no", "dog", "red", "oil", "sp", "ill", "ing", "and", "was", "in", "on"]
_LETTERS = string.ascii_lowercase + string.digits + ".,?!:'|[]<>/"
_SCRATCH = tempfile.TemporaryDirectory()


def _word_pieces():
    from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

    special = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    pieces = dict.fromkeys([*special.values(), *(mark + part for mark in ("", "##") for part in [*_WORDS, *_LETTERS])])
    tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer, special


def _unigrams():
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    pieces = dict.fromkeys(
        [*special.values(), "▁", *(mark + part for mark in ("", "▁") for part in [*_WORDS, *_LETTERS])]
    )
    tokenizer = Tokenizer(models.Unigram([(piece, -1 - n / 1000) for n, piece in enumerate(pieces)], unk_id=2))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    tokenizer.decoder = decoders.Metaspace()
    return tokenizer, special


def _byte_pairs():
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    merges = [*(("Ġ", letter) for letter in string.ascii_lowercase), ("Ġi", "s"), ("Ġi", "t"), ("l", "l")]
    pieces = [*special.values(), *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return tokenizer, special


def _network(transformers, kind, size):
    if kind in ("t5", "tied_t5"):  # Like flan-t5-small and t5-small. Both have more outputs than subwords.
        sizes = {"d_model": WIDTH, "d_kv": 4, "d_ff": 8, "num_layers": 2, "num_heads": 2, "decoder_start_token_id": 0}
        config = transformers.T5Config(vocab_size=size + 3, tie_word_embeddings=kind == "tied_t5", **sizes)
        network = transformers.T5ForConditionalGeneration(config)
        if kind == "t5":
            network.lm_head.weight = torch.nn.Parameter(torch.randn(size + 3, WIDTH))
        return network
    if kind == "bart":
        sizes = {
            f"{side}_{key}": 2 for side in ("encoder", "decoder") for key in ("layers", "attention_heads", "ffn_dim")
        }
        config = transformers.BartConfig(
            vocab_size=size, d_model=WIDTH, init_std=0.5, max_position_embeddings=64, **sizes
        )
        return transformers.BartForConditionalGeneration(config)
    if kind == "gpt2":
        sizes = {"n_embd": WIDTH, "n_layer": 2, "n_head": 2, "n_positions": 64, "bos_token_id": 0, "eos_token_id": 2}
        return transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=size, initializer_range=0.5, **sizes))
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 8}
    settings = {"vocab_size": size, "max_position_embeddings": 64, "initializer_range": 0.5}
    if kind == "xlnet":  # Its positions are relative, so it has no limit.
        sizes, settings = {"d_model": WIDTH, "n_layer": 2, "n_head": 2, "d_inner": 8}, {"vocab_size": size}
    elif kind == "modernbert":
        settings |= {"max_position_embeddings": 2048, "pad_token_id": 0, "cls_token_id": 2, "sep_token_id": 3}
    elif kind == "longformer":
        settings |= {"max_position_embeddings": 2050, "attention_window": 8}
    return transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes, **settings))


@functools.cache
def _saved(kind):
    import transformers

    makers = {"bert": _word_pieces, "roberta": _byte_pairs, "bart": _byte_pairs, "t5": _unigrams, "tied_t5": _unigrams}
    makers |= {"xlnet": _unigrams, "modernbert": _word_pieces, "longformer": _byte_pairs, "gpt2": _byte_pairs}
    (tokenizer, special), folder = makers[kind](), str(Path(_SCRATCH.name, kind))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        _network(transformers, kind, tokenizer.get_vocab_size()).save_pretrained(folder)
    return folder


def folder_of(kind):
    """The folder of one of the kinds in `_saved`. Without the extra, the test is skipped."""
    if not HAS_EXTRA:
        pytest.skip("needs the extra hf")
    return _saved(kind)

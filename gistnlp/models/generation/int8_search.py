"""Beam search for a T5 in int8, through CTranslate2."""

import copy
import tempfile
from pathlib import Path
from typing import Any

import torch

from gistnlp.errors import ConfigurationError
from gistnlp.generation import BeamSearch, Hypothesis
from gistnlp.generation.scoring import RepeatedNGramBlocking

_ARCHITECTURES = ("t5", "mt5")
_PRECISION = "int8"


class Int8Search:
    """Searches with a quantised copy of a network, which is made again whenever the network's weights have changed."""

    def __init__(self, network: Any, end: int, forbidden: list[int]) -> None:
        self.network, self.end, self.forbidden = network, end, forbidden
        self.forget()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_translator": None, "_state": None}

    def forget(self) -> None:
        """Drop the quantised copy."""
        self._translator: Any = None
        self._state: object = None

    def supports(self, beam_search: BeamSearch) -> bool:
        """Whether CTranslate2 can run the network as it is now, with this search."""
        return (
            self.network.config.model_type in _ARCHITECTURES
            and self.network.device.type == "cpu"
            and not any("lora_" in name for name, _ in self.network.named_parameters())
            and type(beam_search) is BeamSearch
            and all(type(one) is RepeatedNGramBlocking for one in beam_search.constraints)
        )

    def search(self, sources: list[list[int]], beam_search: BeamSearch) -> list[list[Hypothesis]]:
        """Each source's best outputs. A source includes its special tokens."""
        sizes = [one.ngram_size for one in beam_search.constraints if isinstance(one, RepeatedNGramBlocking)]
        results = self._current().translate_batch(
            [list(map(str, ids)) for ids in sources],
            max_batch_size=1,  # Rounding magnifies what padding changes, so an output would depend on its batch.
            max_input_length=0,
            beam_size=beam_search.beam_size,
            num_hypotheses=beam_search.beam_size,
            min_decoding_length=beam_search.min_steps,
            max_decoding_length=beam_search.max_steps,
            no_repeat_ngram_size=min(sizes, default=0),
            suppress_sequences=[[str(index)] for index in self.forbidden],
            length_penalty=0,  # The search's own scorer ranks the outputs.
            return_scores=True,
        )
        return [
            beam_search.ranked(
                Hypothesis(list(map(int, tokens)), beam_search.scorer.score(log_prob, len(tokens) + 1))
                for tokens, log_prob in zip(result.hypotheses, result.scores, strict=True)
            )
            for result in results
        ]

    def _current(self) -> Any:
        state = torch.get_num_threads(), [(one.data_ptr(), one._version) for one in self.network.parameters()]
        if state != self._state:
            self._translator, self._state = _quantised(self.network, self.end), state
        return self._translator


class _Numbers:
    """The part of a tokenizer that the converter reads. Each subword is named by its id."""

    def __init__(self, config: Any, end: int) -> None:
        self.size, self.eos_token = config.vocab_size, str(end)
        self.pad_token = self.unk_token = str(config.pad_token_id)

    def get_vocab(self) -> dict[str, int]:
        return {str(index): index for index in range(self.size)}

    def convert_ids_to_tokens(self, index: int) -> str:
        return str(index)


def _quantised(network: Any, end: int) -> Any:
    try:
        import ctranslate2
        from ctranslate2.converters import TransformersConverter
    except ImportError:
        raise ConfigurationError("model.int8 needs CTranslate2: pip install 'gistnlp[hf]'.") from None

    threads = torch.get_num_threads()
    with tempfile.TemporaryDirectory() as folder:
        network.config.save_pretrained(folder)
        converter = TransformersConverter(folder)
        converter.load_model = lambda *_, **__: copy.deepcopy(network)  # It scales the weights in place.
        converter.load_tokenizer = lambda *_, **__: _Numbers(network.config, end)
        converted = converter.convert(str(Path(folder, "converted")), quantization=_PRECISION)
        translator = ctranslate2.Translator(converted, compute_type=_PRECISION, inter_threads=threads, intra_threads=1)
    torch.set_num_threads(threads)  # CTranslate2 has set the OpenMP runtime, which torch may share, to one thread.
    return translator

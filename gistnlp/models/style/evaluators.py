"""Judging transfers: the Gist Detector paper's Acc, Cosine, Entity and PPL, with BLEU and a watch for collapse."""

import logging
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from gistnlp.archive import Archive, load_archive
from gistnlp.config import InputFile
from gistnlp.data import Dataset, Label, Record
from gistnlp.data.vocabulary.vectors import read_any_vectors
from gistnlp.errors import ConfigurationError
from gistnlp.files import Row
from gistnlp.metrics import preservation
from gistnlp.model import predict_dataset
from gistnlp.models.style.language_model import LanguageModel
from gistnlp.paths import is_missing
from gistnlp.registry import Configurable

logger = logging.getLogger(__name__)

_BATCH_SIZE = 64
_SHOWN = 3
_FEWEST_TO_WATCH = 10
_COLLAPSED = 0.5
"""Training has collapsed if there are this many distinct outputs for each distinct input, or fewer."""
_REMEDIES = {
    "classifier": "Train one with `gistnlp train evaluators/textcnn`, and name it with --classifier.",
    "language_model": "Train one with `gistnlp train evaluators/language_model`, and name it with --language-model.",
    "vectors": "Get glove.6B.100d.txt from https://nlp.stanford.edu/projects/glove/, and name it with --vectors.",
}


class Transfer(NamedTuple):
    """A text, what a model made of it for the style `label`, and what people did."""

    source: str
    output: str
    label: str
    references: Sequence[str] = ()

    @classmethod
    def of(cls, record: Record, prediction: Record) -> "Transfer":
        """The transfer in a reader's record and a model's prediction for it."""
        source = record["tokens"] if isinstance(record["tokens"], str) else " ".join(record["tokens"])
        return cls(source, prediction["text"], prediction["label"], record.get("references", ()))


class StyleEvaluators(Configurable):
    """What judges a transfer model. None of it is saved in its archive. A metric that lacks one is left out.

    Args:
        classifier: The archive of a style classifier, for `accuracy`.
        language_model: The archive of a `recurrent_language_model`, for `perplexity`.
        vectors: A file of word vectors in GloVe's format, for `cosine`.
        tagger: An installed spaCy pipeline, for `entity`.
    """

    def __init__(
        self,
        classifier: InputFile | None = None,
        language_model: InputFile | None = None,
        vectors: InputFile | None = None,
        tagger: str = "en_core_web_sm",
    ) -> None:
        self.files = {"classifier": classifier, "language_model": language_model, "vectors": vectors}
        self.tagger = tagger
        self._archives: dict[str, Archive] = {}

    def _load(self, name: str) -> Archive:
        if name not in self._archives:
            self._archives[name] = load_archive(name, cuda_device=-1)
        return self._archives[name]

    def score(self, transfers: Sequence[Transfer]) -> dict[str, float]:
        """The metrics that are quick enough for every epoch. It also shows a few transfers."""
        metrics = {}
        if (classifier := self.files["classifier"]) and not is_missing(classifier):
            metrics["accuracy"] = self._accuracy(transfers, classifier)
        outputs = [transfer.output for transfer in transfers]
        metrics["self_bleu"] = preservation.bleu(outputs, [[transfer.source] for transfer in transfers])[0]
        if rewritten := [transfer for transfer in transfers if transfer.references]:
            metrics["bleu"] = preservation.bleu(*zip(*((t.output, t.references) for t in rewritten), strict=True))[0]
        metrics["distinct_outputs"] = len(set(outputs)) / len(outputs)
        if len(transfers) >= _FEWEST_TO_WATCH:
            _watch(transfers, metrics)
        return metrics

    def slow_score(self, transfers: Sequence[Transfer]) -> dict[str, float]:
        """The other metrics, with a line on each that is left out."""
        self._file("classifier", "accuracy")
        metrics: dict[str, float] = {}
        pairs = [(transfer.source, transfer.output) for transfer in transfers]
        if name := self._file("vectors", "cosine"):
            wanted = {word for pair in pairs for text in pair for word in preservation.words(text)}
            metrics["cosine"] = preservation.cosine(pairs, read_any_vectors(name, wanted | {"the"}))
        metrics |= self._entity(pairs)
        if name := self._file("language_model", "perplexity"):
            metrics |= self._perplexity([output for _, output in pairs], name)
        most = {len(transfer.references) for transfer in transfers} - {0}
        for metric, counts in (("self_bleu", {1}), ("bleu", most)):
            if counts:
                signature = preservation.bleu([""] * len(counts), [["a"] * count for count in counts])[1]
                logger.info("%s is sacrebleu's %s.", metric, signature)
        return metrics

    def _file(self, key: str, metric: str) -> str | None:
        name = self.files[key]
        if name and not is_missing(name):
            return name
        cause = f"{name} is not there" if name else f"it has no {key.replace('_', ' ')}"
        logger.warning("%s is left out: %s. %s", metric, cause, _REMEDIES[key])
        return None

    def _accuracy(self, transfers: Sequence[Transfer], name: str) -> float:
        archive = self._load(name)
        fields = archive.dataset_reader.fields.values()
        if isinstance(archive.model, LanguageModel) or not any(isinstance(f, Label) and f.target for f in fields):
            raise ConfigurationError(f"{name} holds no classifier. {_REMEDIES['classifier']}")
        known = archive.model.vocab.get_tokens("labels")
        for label in sorted({transfer.label for transfer in transfers} - set(known)):
            raise ConfigurationError(
                f"The classifier {name} knows the labels {', '.join(known)}, and not the style {label!r}. "
                "Train it on the same data as the transfer model."
            )
        verdicts = _predict(archive, [transfer.output for transfer in transfers])
        pairs = zip(transfers, verdicts, strict=True)
        return sum(bool(one.output.strip()) and verdict["label"] == one.label for one, verdict in pairs) / len(verdicts)

    def _perplexity(self, texts: list[str], name: str) -> dict[str, float]:
        archive = self._load(name)
        if not isinstance(archive.model, LanguageModel):
            raise ConfigurationError(f"{name} holds no language model. {_REMEDIES['language_model']}")
        metrics = archive.model.score(_predict(archive, texts), [])
        if not metrics:
            logger.warning("perplexity is left out: every output is empty.")
        return metrics

    def _entity(self, pairs: list[tuple[str, str]]) -> dict[str, float]:
        from importlib.metadata import entry_points

        # Only a package that declares itself a pipeline is loaded, so that an archive cannot have any other imported.
        if self.tagger not in entry_points(group="spacy_models").names:
            logger.warning(
                "entity is left out: it needs a tagger. Install it with `python -m spacy download %s`.", self.tagger
            )
            return {}
        import spacy

        tagger = spacy.load(self.tagger, exclude=["parser", "ner", "lemmatizer"])
        if (share := preservation.entity(pairs, tagger)) is None:
            logger.warning("entity is left out: %s finds no noun in any input.", self.tagger)
            return {}
        logger.info("entity counts the nouns that %s %s finds.", self.tagger, tagger.meta["version"])
        return {"entity": share}


def _predict(archive: Archive, texts: list[str]) -> list[Record]:
    """What an evaluator says of each text."""
    reader, model = archive.dataset_reader, archive.model
    rows = (reader.parse_row(Row({"text": text}, "an output")) for text in texts)
    dataset = Dataset.from_records(reader, rows, "predict")
    return predict_dataset(model, dataset, archive.device, _BATCH_SIZE, model.decode)


def _watch(transfers: Sequence[Transfer], metrics: dict[str, float]) -> None:
    """Show the same few transfers each time, and warn if many inputs get one output."""
    for number in range(_SHOWN):
        transfer = transfers[number * (len(transfers) - 1) // (_SHOWN - 1)]
        source, output = (textwrap.shorten(text, 100, placeholder=" ...") for text in transfer[:2])
        logger.info("  %s\n    as %s: %s", source, transfer.label, output)
    logger.info("  %s", ", ".join(f"{name} {100 * value:.1f}" for name, value in metrics.items()))
    sources, outputs = len({transfer.source for transfer in transfers}), len({one.output for one in transfers})
    if outputs <= _COLLAPSED * sources:
        logger.warning(
            "The transfers have collapsed: %d distinct texts gave %d. If that outlasts the first epochs, "
            "lower the adversarial weight or the noise.",
            sources,
            outputs,
        )

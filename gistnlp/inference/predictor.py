"""From JSON records to JSON predictions."""

import functools
import itertools
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Any

from overrides import override

from gistnlp.archive import Archive, load_archive
from gistnlp.config import FromParent, Overrides, Registrable
from gistnlp.data import Dataset, Record
from gistnlp.data.records import Data, local_path, name_of, read_records
from gistnlp.errors import DataError
from gistnlp.files import BadRow, Row, past_bad_rows, take_shard
from gistnlp.model import predict_dataset
from gistnlp.paths import StrPath
from gistnlp.plugins import find_component

logger = logging.getLogger(__name__)

_BATCH_SIZE = 32
_SORTED_BATCHES = 16


class Predictor(Registrable):
    """Gives one prediction for each record, in order. Override `decode` to change what they hold.

    Args:
        archive: The loaded model and its reader.
    """

    default_implementation = "default"

    def __init__(self, archive: Annotated[Archive, FromParent("archive")]) -> None:
        self.model = archive.model
        self.dataset_reader = archive.dataset_reader
        self._device = archive.device

    @classmethod
    def from_path(
        cls,
        archive_path: StrPath,
        predictor_name: str | None = None,
        cuda_device: int | None = None,
        overrides: Overrides = None,
    ) -> "Predictor":
        """Load a trained model.

        Args:
            archive_path: A `model.tar.gz`, a run folder, a URL or `bundled:NAME`.
            predictor_name: A registered predictor, such as `attention`.
            cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
            overrides: Changes to the config's model or reader.
        """
        archive = load_archive(archive_path, overrides, cuda_device)
        return (find_component(cls, predictor_name) if predictor_name else cls)(archive)

    def predict_json(self, inputs: Mapping[str, Any]) -> Record:
        """The prediction for one record."""
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: Iterable[Mapping[str, Any]]) -> list[Record]:
        """The predictions for a list of records, or for a Hugging Face dataset."""
        return list(self.stream(read_records(self.dataset_reader, inputs), "input", _BATCH_SIZE))

    def predict_file(
        self, path: Data, batch_size: int = _BATCH_SIZE, shard: tuple[int, int] = (1, 1), skip_errors: bool = False
    ) -> Iterator[Record]:
        """The predictions for a file that the model's reader can read, as they are made. `-` is standard input.

        The shard (I, N) is every Nth record, starting with the Ith. With `skip_errors`, a bad record gives
        `{"error": message}`, with its `id` if it has one, and the records after it are still predicted.
        """
        read, local = functools.partial(read_records, self.dataset_reader, path), local_path(path)
        records = take_shard(past_bad_rows(read) if skip_errors else read(), shard)
        is_live = local and not (local.is_file() or local.is_dir())  # Whoever fills a pipe may wait for each batch.
        return self.stream(records, name_of(path), batch_size, 1 if is_live else _SORTED_BATCHES, skip_errors)

    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        """A batch's predictions, from the outputs and inputs of the model's `forward`."""
        return self.model.decode(outputs, batch)

    def stream(
        self,
        records: Iterable[Record],
        name: str,
        batch_size: int,
        batches: int = _SORTED_BATCHES,
        skip_errors: bool = False,
        tally: Counter[str] | None = None,
    ) -> Iterator[Record]:
        """The predictions for a reader's records, in order. Messages call their source `name`.

        Notes on the records, such as how many were cut, are logged at the end, or added to `tally` if it is given.
        """
        notes: Counter[str] = Counter() if tally is None else tally
        numbered = enumerate(records, start=1)
        located = (row if isinstance(row, Row) else Row(row, f"{name}, record {number}") for number, row in numbered)

        def predict(rows: list[Row]) -> list[Record]:
            dataset = Dataset.from_records(self.dataset_reader, rows, "predict", name)
            found = predict_dataset(self.model, dataset, self._device, batch_size, self.decode)
            predictions = list(itertools.starmap(self.dataset_reader.present, zip(rows, found, strict=True)))
            notes.update(dataset.notes)
            return predictions

        while chunk := list(itertools.islice(located, batch_size * batches)):
            for outcome in _outcomes(predict, chunk) if skip_errors else predict(chunk):
                if isinstance(outcome, BadRow):
                    logger.warning("Skipped: %s", outcome.error)
                    notes["records with an error in place of a prediction"] += 1
                    outcome = outcome.identity() | {"error": str(outcome.error)}
                yield outcome
        for note, count in notes.items() if tally is None else ():
            logger.warning("%s: %s (%s).", name, note, f"{count:,}")


def _outcomes(predict: Callable[[list[Row]], list[Record]], rows: list[Row]) -> list[Record]:
    """Each row's prediction, or a `BadRow`. A row that fails only in the model's fields is found by halving."""
    good = [row for row in rows if not isinstance(row, BadRow)]
    try:
        found = predict(good) if good else []
    except DataError as error:
        if len(good) == 1:
            found = [BadRow(error, good[0].identity())]
        else:
            found = _outcomes(predict, good[: len(good) // 2]) + _outcomes(predict, good[len(good) // 2 :])
    predictions = iter(found)
    return [row if isinstance(row, BadRow) else next(predictions) for row in rows]


# All but the first are AllenNLP's names.
for _name in ("default", "text_classifier", "sentence_tagger", "textual_entailment", "reading_comprehension"):
    Predictor.register(_name)(Predictor)


@Predictor.register("attention")
class AttentionPredictor(Predictor):
    """Adds the attention behind each prediction: copy weights, a dialogue's co-attention, or gist weights."""

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        return self.model.explain(outputs, batch)

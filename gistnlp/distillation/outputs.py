"""Sequence-level distillation (Kim and Rush 2016): a generator's outputs become a student's targets."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gistnlp.data.readers.dialogues import DialogueReader
from gistnlp.errors import ConfigurationError
from gistnlp.files import Record, Row
from gistnlp.inference import Predictor
from gistnlp.models.generation.text_generator import TextGenerator

OUTPUTS = "outputs"
"""The kind of teacher, as in `outputs:runs/teacher`."""


class GeneratedTargets:
    """Gives records the outputs of trained generators, under the key that the first one's reader takes its target from.

    A dialogue may have several descriptions, so it keeps its own and gains every output, even one that it has already,
    which then counts twice. Any other record has one target, which is replaced. What the teachers' readers note, such
    as a text that was cut, is counted in `notes`.
    """

    def __init__(self, archives: Sequence[str], cuda_device: int | None, notes: Counter[str]) -> None:
        self._notes = notes
        self._teachers = [Predictor.from_path(one, cuda_device=cuda_device) for one in archives]
        for name, teacher in zip(archives, self._teachers, strict=True):
            if not isinstance(teacher.model, TextGenerator):
                raise ConfigurationError(f"{name} holds a {type(teacher.model).__name__}, which generates no text.")
        self._reader = self._teachers[0].dataset_reader
        self._key = self._reader.fields["target"].source_key or "target"
        if len(archives) > 1 and not isinstance(self._reader, DialogueReader):
            raise ConfigurationError(f"A record has only one {self._key!r}, so give one teacher.")

    def __call__(self, rows: list[Row]) -> Iterator[Record]:
        """One record for each row."""
        found = zip(*(self._outputs(teacher, rows) for teacher in self._teachers), strict=True)
        for row, of_teachers in zip(rows, found, strict=True):
            texts = [text for own in of_teachers for text in own]
            kept = {key: value for key, value in row.items() if key.casefold() != self._key.casefold()}
            if isinstance(self._reader, DialogueReader):
                own = self._reader.parse(row)["references"]
                yield kept | {self._key: list(filter(None, own + texts))}
            else:
                yield kept | {self._key: texts[0]}

    def _outputs(self, teacher: Predictor, rows: list[Row]) -> list[list[str]]:
        """For each row, the texts of its `n_best`."""
        key, records = str(teacher.model.output_key), map(teacher.dataset_reader.parse_row, rows)
        predictions = teacher.stream(records, "input", len(rows), tally=self._notes)
        return [[one[key] for one in found.get("n_best", [found])] for found in predictions]

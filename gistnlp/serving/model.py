"""A trained model as the server uses it. This is the only part of the server that needs torch."""

import contextlib
import inspect
import threading
from pathlib import PurePath
from typing import Any

from gistnlp.archive import Archive
from gistnlp.data import Dataset, Field, Label, Row, TextList
from gistnlp.data.preparers import Preparer
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.inference import Predictor
from gistnlp.inference.predictor import AttentionPredictor

_MAX_RECORDS = 1000


class ServedModel:
    """An archive's predictors, used by one thread at a time, since a model may keep state between batches."""

    def __init__(self, archive: Archive, predictor: str | None) -> None:
        self._plain = (Predictor.by_name(predictor) if predictor else Predictor)(archive)
        self._explaining, self._lock = AttentionPredictor(archive), threading.Lock()
        self._archive = archive

    def predict(self, body: Any, attention: bool) -> Any:
        """One prediction for a record, and a list for a list."""
        if isinstance(body, bytes):
            raise DataError("The body must be JSON, sent with the header Content-Type: application/json.")
        records = body if isinstance(body, list) else [body]
        if len(records) > _MAX_RECORDS:
            raise DataError(f"There are {len(records):,} records, and the limit is {_MAX_RECORDS:,}. Split them.")
        with self._lock:
            try:
                predictions = (self._explaining if attention else self._plain).predict_batch_json(records)
            except ConfigurationError:  # The model has no weights to show.
                predictions = self._plain.predict_batch_json(records)
            predictions = [one | self._warnings(record) for one, record in zip(predictions, records, strict=False)]
        return predictions if isinstance(body, list) else predictions[0]

    def description(self) -> dict[str, Any]:
        """What the model is for, as far as its archive tells, and the input fields that the web page's form needs."""
        model, fields = self._plain.model, self._plain.dataset_reader.fields
        inputs = [self._input(key, field) for key, field in fields.items() if not field.target]
        targets = [field.source_key or key for key, field in fields.items() if field.target]
        output = getattr(model, "output_key", None) or " and ".join(targets) or "prediction"
        task = f"From {' and '.join(one['name'] for one in inputs)} to {output}"
        about = {"task": task, "summary": _summary(type(model)), "data": self._data()}
        return {"model": type(model).__name__, **about, "fields": inputs}

    def _data(self) -> str:
        """The training data. Only the last parts of its path are shown, since the rest may be private."""
        if self._archive.trained_on_sample:
            return "It was trained on a synthetic sample, so its output on real data means little."
        parts = PurePath(str(self._archive.config.get("train_data_path")).partition("?")[0]).parts[-2:]
        known = f": {_summary(Preparer.by_name(parts[0]))}" if parts[0] in Preparer.list_available() else "."
        return f"It was trained on {'/'.join(parts)}{known} Do not trust it on other kinds of text."

    def _warnings(self, record: Any) -> dict[str, list[str]]:
        """What the reader leaves out of a record. The predictor only logs that, for all its records together."""
        reader = self._plain.dataset_reader
        with contextlib.suppress(DataError):  # A user's own predictor may take records of another shape.
            if notes := Dataset.from_records(reader, [reader.parse_row(Row(record, ""))], "predict", "").notes:
                return {"warnings": [f"The model did not read all of the input as it is: {note}." for note in notes]}
        return {}

    def _input(self, key: str, field: Field) -> dict[str, Any]:
        name = field.source_key or ("text" if key == "tokens" else key)
        if isinstance(field, Label):
            labels = self._plain.model.vocab.get_tokens(field.namespace)
            return {"name": name, "kind": "label", "choices": labels}
        if name == "dialogue":
            return {"name": name, "kind": "dialogue"}
        return {"name": name, "kind": "texts" if isinstance(field, TextList) or key == "paragraphs" else "text"}


def _summary(component: object) -> str:
    return " ".join((inspect.getdoc(component) or "").partition("\n\n")[0].split())

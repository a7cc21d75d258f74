"""A trained model as the server uses it. This is the only part of the server that needs torch."""

import threading
from typing import Any

from gistnlp.archive import Archive
from gistnlp.data import Field, Label, TextList
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.inference import Predictor
from gistnlp.inference.predictor import AttentionPredictor

_MAX_RECORDS = 1000


class ServedModel:
    """An archive's predictors, used by one thread at a time, since a model may keep state between batches."""

    def __init__(self, archive: Archive, predictor: str | None) -> None:
        self._plain = (Predictor.by_name(predictor) if predictor else Predictor)(archive)
        self._explaining, self._lock = AttentionPredictor(archive), threading.Lock()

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
        return predictions if isinstance(body, list) else predictions[0]

    def description(self) -> dict[str, Any]:
        """The model's class name, and the input fields that the web page's form needs."""
        fields = self._plain.dataset_reader.fields
        inputs = [self._input(key, field) for key, field in fields.items() if not field.target]
        return {"model": type(self._plain.model).__name__, "fields": inputs}

    def _input(self, key: str, field: Field) -> dict[str, Any]:
        name = field.source_key or ("text" if key == "tokens" else key)
        if isinstance(field, Label):
            labels = self._plain.model.vocab.get_tokens(field.namespace)
            return {"name": name, "kind": "label", "choices": labels}
        if name == "dialogue":
            return {"name": name, "kind": "dialogue"}
        return {"name": name, "kind": "texts" if isinstance(field, TextList) or key == "paragraphs" else "text"}

"""A trained model's predictions for a few records, with the weights behind them, as HTML."""

import itertools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gistnlp.archive import load_archive
from gistnlp.data import DatasetReader, Record
from gistnlp.data.records import read_records
from gistnlp.display import escaped
from gistnlp.errors import ConfigurationError
from gistnlp.inference import Predictor
from gistnlp.inference.predictor import AttentionPredictor

_CHARACTERS, _TOKENS, _MAPS, _MAP_TOKENS = 700, 400, 4, 25
_NOT_TEXT = ("id", "matches", "salience", "source_tokens", "output_tokens")
_WEIGHTS = ("tokens", "weights", "copy_weights", "copy_probabilities", "co_attention")


def samples(folder: Path, data: str, count: int) -> str:
    """An HTML table of the predictions of the archive in `folder` for each of the first records of `data`."""
    archive = load_archive(folder)
    records = list(itertools.islice(read_records(archive.dataset_reader, data), count))
    try:
        predictions = list(AttentionPredictor(archive).stream(records, data, count))
    except ConfigurationError:  # The model has no weights to show.
        predictions = list(Predictor(archive).stream(records, data, count))
    tables = []
    for record, prediction in zip(records, predictions, strict=True):
        rows = [("", *row) for row in _given(archive.dataset_reader, record)]
        rows += [("made", *row) for row in _made(prediction)]
        cells = (f'<tr class="{kind}"><th>{escaped(name)}</th><td>{body}</td></tr>' for kind, name, body in rows)
        tables.append(f'<table class="sample">{"".join(cells)}</table>')
    return "\n".join(tables)


def _given(reader: DatasetReader, record: Record) -> Iterator[tuple[str, str]]:
    named = {getattr(reader.fields.get(key), "source_key", None) or key: key for key in record if key not in _NOT_TEXT}
    for name, key in named.items():
        is_repeated = (key == "target" and record.get("references")) or (key == "tokens" and "text" in record)
        if record[key] not in (None, []) and not is_repeated:
            yield name, _text(record[key])


def _made(prediction: Record) -> Iterator[tuple[str, str]]:
    for key, value in prediction.items():
        if key not in _NOT_TEXT and not (key in _WEIGHTS and isinstance(value, list)):
            yield f"→ {key}", _text(value)
    tokens = prediction["tokens"] if isinstance(prediction.get("tokens"), list) else []
    if tokens and isinstance(tokens[0], dict):
        yield "gist", _heat([token["text"] for token in tokens], [token["score"] for token in tokens])
    elif tokens and "weights" in prediction:
        yield "gist", _heat(tokens, prediction["weights"])
    if steps := prediction.get("copy_weights"):
        yield (
            "attention",
            _heat(prediction["source_tokens"], [sum(row) / len(steps) for row in zip(*steps, strict=True)]),
        )
    if maps := prediction.get("co_attention"):
        yield "co-attention", f'<div class="maps">{"".join(map(_matrix, maps[:_MAPS]))}</div>'


def _text(value: Any) -> str:
    plain = _plain(value)
    return escaped(plain[:_CHARACTERS] + " …" * (len(plain) > _CHARACTERS))


def _plain(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3g}"
    if isinstance(value, dict):
        return ", ".join(f"{key} {_plain(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):  # Turns, texts or tokens.
        parts = [": ".join(map(str, filter(None, item))) if isinstance(item, list) else _plain(item) for item in value]
        return ("\n" if any(" " in part for part in parts) else " ").join(parts)
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _shade(weight: float, share: float) -> str:
    return f'style="background:rgba(255,159,10,{share:.2f})" title="{weight:.3g}"'


def _heat(tokens: Sequence[str], weights: Sequence[float]) -> str:
    """The tokens, shaded from the text's lowest weight to its highest."""
    low, span = min(weights, default=0), max(weights, default=0) - min(weights, default=0)
    pairs = itertools.islice(zip(tokens, weights, strict=True), _TOKENS)
    marks = [f"<mark {_shade(w, (w - low) / span if span else 0)}>{escaped(token)}</mark>" for token, w in pairs]
    return " ".join(marks) + " …" * (len(tokens) > _TOKENS)


def _matrix(utterance: Record) -> str:
    """A row for each of an utterance's tokens, with its weights over its partner's."""
    header = "".join(f"<th><span>{escaped(token)}</span></th>" for token in utterance["partner_tokens"][:_MAP_TOKENS])
    rows = (
        f"<tr><th>{escaped(token)}</th>{''.join(f'<td {_shade(w, w)}></td>' for w in weights[:_MAP_TOKENS])}</tr>"
        for token, weights in zip(utterance["tokens"][:_MAP_TOKENS], utterance["weights"], strict=False)
    )
    return f'<table class="map"><tr><th></th>{header}</tr>{"".join(rows)}</table>'

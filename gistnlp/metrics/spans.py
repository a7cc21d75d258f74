"""Precision and recall of the spans that tags mark."""

from collections import Counter
from collections.abc import Iterable, Sequence

from gistnlp.data.tag_schemes import spans


def span_scores(pairs: Iterable[tuple[Sequence[str], Sequence[str]]], by_kind: bool) -> dict[str, float]:
    """Span precision, recall and F1 of (predicted, true) tag sequences, under AllenNLP's metric names."""
    predicted, true, right = Counter[str](), Counter[str](), Counter[str]()
    for first, second in ((spans(first), spans(second)) for first, second in pairs):
        for counter, counted in ((predicted, first), (true, second), (right, first & second)):
            counter.update(kind for kind, _, _ in counted)
    rows = {kind: (right[kind], predicted[kind], true[kind]) for kind in sorted(predicted | true) if by_kind}
    scores = {}
    for name, (hits, found, wanted) in (rows | {"overall": (right.total(), predicted.total(), true.total())}).items():
        scores[f"precision-{name}"] = hits / (found or 1)
        scores[f"recall-{name}"] = hits / (wanted or 1)
        scores[f"f1-measure-{name}"] = 2 * hits / (found + wanted or 1)
    return scores

"""What the models that predict labels share: their list, their probabilities and their scores."""

from torch import Tensor

from gistnlp.data import Label, Record, Vocabulary
from gistnlp.errors import ConfigurationError, suggest


def known_labels(vocab: Vocabulary, namespace: str, count: int | None = None) -> list[str]:
    """The labels in the order of their ids. If they are numbers, any missing below `count` are added."""
    labels = vocab.get_tokens(namespace)
    if not labels:
        raise ConfigurationError(
            f"the data has no labels in {namespace!r}. {suggest(namespace, vocab.get_namespaces())}"
        )
    if count and count > len(labels) and all(map(str.isdecimal, labels)):
        for number in range(count):
            vocab.add_token_to_namespace(str(number), namespace)
    if count and count != len(labels):
        raise ConfigurationError(f"num_labels is {count}, but the data has {len(labels)} labels. Leave it out.")
    return list(labels)


def label_predictions(labels: list[str], logits: Tensor) -> list[Record]:
    """For each row of logits, the likeliest `label`, and the `probs` of all."""
    rows = (dict(zip(labels, row, strict=True)) for row in logits.float().softmax(-1).tolist())
    return [{"label": max(probs, key=probs.__getitem__), "probs": probs} for probs in rows]


def label_scores(predictions: list[Record], records: list[Record]) -> dict[str, float]:
    """Accuracy, and the mean of the labels' F1."""
    from sklearn.metrics import accuracy_score, f1_score

    truth, found = ([Label.normalize(row["label"]) for row in rows] for rows in (records, predictions))
    return {"accuracy": accuracy_score(truth, found), "macro_f1": f1_score(truth, found, average="macro")}

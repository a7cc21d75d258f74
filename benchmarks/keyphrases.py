"""The detector against readers' keyphrases: word-level average precision, and F1 of ten keywords.

    python benchmarks/keyphrases.py SET.jsonl.xz ... [--model ARCHIVE ...]

Records hold `text` and `keyphrases`. The peer needs `pip install yake`.
"""

import argparse
import math
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
import spacy
from nltk.stem.porter import PorterStemmer
from sklearn.metrics import average_precision_score

from gistnlp import Gist
from gistnlp.data import read_json_lines

NLP = spacy.blank("en")
STEM = PorterStemmer().stem


class Article:
    """The first `length` tokens. Candidates are the distinct alphanumeric words outside spaCy's stop list."""

    def __init__(self, text: str, keyphrases: list[str], length: int | None = 400) -> None:
        self.whole, self.keyphrases = text, keyphrases
        self.tokens = [token for token in NLP(text) if not token.is_space][:length]
        self.text = text[: self.tokens[-1].idx + len(self.tokens[-1])]
        self.words = [token.lower_ for token in self.tokens]
        self.candidates = [word for word in dict.fromkeys(self.words) if word.isalnum() and not NLP.vocab[word].is_stop]
        self.right = {token.lower_ for phrase in keyphrases for token in NLP(phrase)}

    def precision(self, scores: dict[str, float]) -> float:
        labels = [word in self.right for word in self.candidates]
        return average_precision_score(labels, [scores[word] for word in self.candidates]) if any(labels) else math.nan

    def detector_scores(self, gist: Gist) -> dict[str, float]:
        """Each word's score, summed over its occurrences. The two tokenizers are matched by character."""
        by_character = np.zeros(len(self.text))
        for token in gist.score(self.text)["tokens"]:
            by_character[token["start"] : token["end"]] = token["score"] / (token["end"] - token["start"])
        scores: dict[str, float] = Counter()
        for token in self.tokens:
            scores[token.lower_] += by_character[token.idx : token.idx + len(token)].sum()
        return scores


def f1(phrases: list[str], keyphrases: list[str]) -> float:
    """Of the first ten phrases, matched exactly after stemming."""
    found, right = (
        {tuple(map(STEM, re.findall(r"\w+", one.lower()))) for one in part} for part in (phrases[:10], keyphrases)
    )
    return 2 * len(found & right) / (10 + len(right))


def report(path: str, models: list[str]) -> None:
    import yake

    articles = [Article(row["text"], row["keyphrases"]) for row in read_json_lines(path)]
    frequency = Counter(word for article in articles for word in set(article.words))

    def tf_idf(article: Article) -> dict[str, float]:
        return {word: n * math.log(len(articles) / frequency[word]) for word, n in Counter(article.words).items()}

    scorers = {
        "earliest first": lambda article: {word: -article.words.index(word) for word in article.candidates},
        "TF-IDF": tf_idf,
        "TF-IDF with position": lambda article: {
            word: score / math.log(3 + article.words.index(word)) for word, score in tf_idf(article).items()
        },
    }
    extractor = yake.KeywordExtractor(top=10)
    extractors = {"YAKE": lambda text: [phrase for phrase, _ in extractor.extract_keywords(text)]}
    for model in [None, *models]:
        gist = Gist.load(model)
        scorers[model or "bundled detector"] = lambda article, gist=gist: article.detector_scores(gist)
        extractors[model or "bundled detector"] = gist.keywords
    precisions = {name: np.array([one.precision(scorer(one)) for one in articles]) for name, scorer in scorers.items()}
    print(
        f"\n{Path(path).name}: {len(articles)} texts\n\n"
        "| Scorer | AP | Against TF-IDF with position, 95% interval |\n| --- | --- | --- |"
    )
    for name, values in precisions.items():
        gains = 100 * (values - precisions["TF-IDF with position"])[~np.isnan(values)]
        margin = 1.96 * gains.std(ddof=1) / len(gains) ** 0.5
        print(f"| {name} | {100 * np.nanmean(values):.1f} | {gains.mean():+.1f} ± {margin:.1f} |")
    print("\n| Extractor | F1@10, whole articles |\n| --- | --- |")
    for name, extract in extractors.items():
        print(f"| {name} | {100 * fmean(f1(extract(one.whole), one.keyphrases) for one in articles):.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--model", action="append", default=[], help="another detector to score")
    options = parser.parse_args()
    for path in options.data:
        report(path, options.model)


if __name__ == "__main__":
    main()

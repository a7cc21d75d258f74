"""ROUGE of the detector's summaries, beside the start of the text and LexRank.

    python benchmarks/summaries.py FOLDER [--split dev]
    python benchmarks/summaries.py TEST.jsonl.xz [--every N] [--equal-length] [--teacher ARCHIVE] [--outputs FILE]

Given a folder of files named SET.SPLIT.jsonl.xz, it gives every system as many words as a record's `summaries` have
on average. Given a file of CNN/Daily Mail, it gives each three sentences. LexRank needs `pip install sumy`.
"""

import argparse
import itertools
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import numpy as np

from gistnlp import Gist, Predictor
from gistnlp.data import read_json_lines
from gistnlp.documents import Document
from gistnlp.gist.scoring.summary import SentenceRanking
from gistnlp.language import ENGLISH
from gistnlp.metrics import TextScorer

System = Callable[[str], str]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in ENGLISH.sentences(text)]


def lead(text: str) -> str:
    return "\n".join(sentences(text)[:3])


def lexrank_order(to_words: Callable[[str], list[str]]) -> Callable[[list[str]], list[int]]:
    """A function that gives the indices of sentences, best first."""
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.nlp.stemmers import Stemmer
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    summarizer = LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    tokenizer = SimpleNamespace(to_words=to_words)

    def order(texts: list[str]) -> list[int]:
        ranked = []  # sumy hands every sentence, best first, to the function that says which to keep.
        document = ObjectDocumentModel([Paragraph([Sentence(one, tokenizer) for one in texts])])
        summarizer(document, lambda best_first: ranked.extend(one.order for one in best_first) or [])
        return ranked

    return order


def lexrank() -> System:
    # The text is already tokenised. Like sumy's own tokenizer, this keeps the words made of letters.
    order = lexrank_order(lambda text: [word for word in text.split() if word.replace("-", "").isalpha()])

    def summarize(text: str) -> str:
        texts = sentences(text)
        return "\n".join(texts[index] for index in sorted(order(texts)[:3]))

    return summarize


def detector(model: str | None) -> System:
    gist = Gist.load(model)

    def summarize(text: str) -> str:
        scored = gist.scored([text])[0]
        ranking, best = SentenceRanking(scored), []
        for sentence in itertools.islice(ranking, 3):  # The order in which `compress` takes sentences.
            ranking.take(sentence)
            best.append(scored.sentences[sentence])
        return "\n".join(text[start:end] for start, end in sorted(best))

    return summarize


def report(name: str, outputs: Sequence[str], rows: Sequence[dict[str, str]]) -> None:
    scores = TextScorer.by_name("rouge")().score(outputs, [[row["summary"]] for row in rows])
    print(f"| {name} | {len(rows):,} | {' | '.join(f'{100 * score:.2f}' for score in scores.values())} |", flush=True)


def at_equal_length(paths: Sequence[Path], every: int, model: str | None) -> None:
    """The peers use their whole budget, by ending in mid-sentence. `compress` may leave some of it unused."""
    gist, order = Gist.load(model), lexrank_order(re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*").findall)

    def first_words(text: str, words: int) -> str:
        return " ".join(text.split()[:words])

    def by_lexrank(text: str, words: int) -> str:
        texts = [text[start:end] for start, end in Document.from_text(text).sentences]
        return first_words(" ".join(texts[index] for index in order(texts)), words)

    systems = {"First words": first_words, "LexRank": by_lexrank, "compress": gist.compress}
    print(f"| ROUGE-1 / ROUGE-2 | Texts | Words | {' | '.join(systems)} |\n{'| --- ' * (3 + len(systems))}|")
    table = []
    for path in paths:
        rows = list(itertools.islice(read_json_lines(path), 0, None, every))
        references = [row.get("summaries") or [row["summary"]] for row in rows]
        budgets = [round(fmean(len(one.split()) for one in summaries)) for summaries in references]
        outputs = (list(map(system, (row["text"] for row in rows), budgets)) for system in systems.values())
        table.append([list(TextScorer.by_name("rouge")().score(one, references).values())[:2] for one in outputs])
        print(f"| {path.name.split('.')[0]} | {len(rows)} | {fmean(budgets):.0f} | {cells(table[-1])} |", flush=True)
    print(f"| Mean | | | {cells(np.mean(table, axis=0))} |")


def cells(scores: Sequence[Sequence[float]]) -> str:
    return " | ".join(f"{100 * first:.1f} / {100 * second:.1f}" for first, second in scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--split", default="test", help="which files of a folder to read")
    parser.add_argument("--equal-length", action="store_true", help="treat a file as a folder's files are")
    parser.add_argument("--every", type=int, default=1, help="use every Nth article")
    parser.add_argument("--systems", nargs="*", default=["lead", "lexrank", "detector"])
    parser.add_argument("--model", help="a detector to use in place of the bundled one")
    parser.add_argument("--teacher", help="a summarizer to score too, with See et al.'s least length of 35")
    parser.add_argument("--outputs", help="See et al.'s released outputs, to check the scorer against")
    options = parser.parse_args()
    if (data := Path(options.data)).is_dir() or options.equal_length:
        paths = sorted(data.glob(f"*.{options.split}.jsonl*")) if data.is_dir() else [data]
        return at_equal_length(paths, options.every, options.model)
    rows = list(itertools.islice(read_json_lines(options.data), 0, None, options.every))
    print("| System | Articles | ROUGE-1 | ROUGE-2 | ROUGE-Lsum |\n| --- | --- | --- | --- | --- |")
    makers = {"lead": lambda: lead, "lexrank": lexrank, "detector": lambda: detector(options.model)}
    for name in options.systems:
        system = makers[name]()
        report(name, [system(row["text"]) for row in rows], rows)
    if options.teacher:
        predictor = Predictor.from_path(options.teacher, overrides={"model.beam_search.min_steps": 35})
        report("teacher", [one["summary"] for one in predictor.predict_batch_json(rows)], rows)
    if options.outputs:
        released = list(read_json_lines(options.outputs))
        report("See et al.'s pointer_gen_cov", [row["pointer_gen_cov"] for row in released], released)


if __name__ == "__main__":
    main()

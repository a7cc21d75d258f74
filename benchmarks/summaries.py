"""ROUGE on CNN/Daily Mail: the detector's three best sentences beside Lead-3 and LexRank, and a teacher.

    python benchmarks/summaries.py TEST.jsonl.xz [--every N] [--teacher ARCHIVE] [--outputs FILE]

LexRank needs `pip install sumy`. All three extractive systems choose among the same sentences.
"""

import argparse
import itertools
from collections.abc import Callable, Sequence
from types import SimpleNamespace

from gistnlp import Gist, Predictor
from gistnlp.data import read_json_lines
from gistnlp.gist import SentenceRanking
from gistnlp.metrics import TextScorer
from gistnlp.text import sentence_spans

System = Callable[[str], str]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def lead(text: str) -> str:
    return "\n".join(sentences(text)[:3])


def lexrank() -> System:
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.nlp.stemmers import Stemmer
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    summarizer = LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    # The text is already tokenised. Like sumy's own tokenizer, this keeps the words made of letters.
    tokenizer = SimpleNamespace(
        to_words=lambda text: [word for word in text.split() if word.replace("-", "").isalpha()]
    )

    def summarize(text: str) -> str:
        document = ObjectDocumentModel([Paragraph([Sentence(one, tokenizer) for one in sentences(text)])])
        return "\n".join(map(str, summarizer(document, 3)))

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--every", type=int, default=1, help="use every Nth article")
    parser.add_argument("--systems", nargs="*", default=["lead", "lexrank", "detector"])
    parser.add_argument("--model", help="a detector to use in place of the bundled one")
    parser.add_argument("--teacher", help="a summarizer to score too, with See et al.'s least length of 35")
    parser.add_argument("--outputs", help="See et al.'s released outputs, to check the scorer against")
    options = parser.parse_args()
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

"""What holds of every selection, whatever the scores, the budget and the unit.

The documents are put together from parts whose facts are known, and the results are read back with markdown-it.
"""

import random
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError
from gistnlp.gist import Gist
from gistnlp.gist.selection import budget
from gistnlp.gist.selection.relations import Relations
from tests.gist.stubs import Arbitrary

UNITS = ["auto", "sentence", "word"]
MARKDOWN = MarkdownIt().enable("table")

PROSE = {
    "Do _not_ restart the pump during a storm.": {"restart": "_not_", "pump": "_not_ restart"},
    "Lena was not, after a recount that dragged on, elected mayor.": {"elected": "not,", "mayor": "elected"},
    "Guests can’t use the sauna, and staff never lend towels.": {"sauna": "can’t", "towels": "never lend"},
    "The vaccine helped nobody in the trial.": {"helped": "nobody"},
    "Floods cost insurers more than $3 billion last spring.": {r"\$3": r"more than \$3 billion"},
    "Take 40 mg per day with water.": {"40": "40 mg per day"},
    "Rents rose 12 percent, and wages fell by two thousand euros.": {"12": "12 percent", "two": "two thousand euros"},
    "You may swallow the tablet unless you are pregnant.": {"tablet": r"tablet(?:…| unless)", "pregnant": "unless"},
    "The carrier pays for damages, except those from poor packing.": {"damages": r"damages,(?:…| except)"},
    "If the alarm rings, leave the building.": {"leave": r"(?:… ?|rings, )leave"},
    "Bikes ride free. Unless they block the ramp.": {"ride": r"free\.\s+Unless|ride(?: free\.)?…"},
    "Preview with `prune --all --dry-run` and read [the long guide](https://example.org/a).": {
        "prune": "`prune --all --dry-run`",
        "guide": r"\[the long guide\]\(https://example.org/a\)",
    },
    "Between 2 and 6 million eels hatch.": {"2 a|n 2": "2 and 6 million"},
    "Tenants may not (a) sublet; (b) keep ferrets; or (c) paint.": {"ferrets|paint": r"not \(a\)|not… sublet"},
    "Printed by the harbour office.": {},
}
BLOCKS = {
    "## Winter timetable": {},
    "Staff must not:\n\n- feed gulls\n- moor at night\n  - near buoys": {
        "feed|moor": "Staff must not:",
        "buoys": "- moor at night",
    },
    "Chores are shared.\n\n- sweep decks\n- polish brass": {
        "sweep|polish": r"(?<!:)(?<!following\.)(?<!gulls)(?<!night)(?<!buoys)\n\n- (?:sweep|decks|polish|brass)|\A- "
    },
    "Do none of the following.\n\n1. Smoke indoors.\n2. Dump bilge.": {"Smoke|bilge": "Do none of the following."},
    "A refund is due if:\n\n- the seal is intact\n- you ask by June": {
        "intact": r"intact(?:…|\n-.*(?:you|ask|by|June))"
    },
    "```sh\nmake clean\n\n  make install\n```": {"make": "```sh\nmake clean\n\n  make install\n```"},
    "1. Build it:\n\n   ~~~\n   cargo build\n   ~~~\n2. Ship it.": {
        "cargo": "1. Build it:\n\n   ~~~\n   cargo build\n"
    },
    "Then type this.\n\n    run(x=1)\n    stop(y=2)": {r"run\(|stop\(": r"\n\n    run\(x=1\)\n    stop\(y=2\)"},
    "- Test it:\n\n      tox -a\n\n  or else\n\n      tox -b": {"tox -b": "else\n\n      tox -b|or\n\n      tox -b"},
    "| Boat | Seats |\n| --- | --- |\n| Tern | 80 |\n| Skua | 95 |": {"Tern|Skua": r"Boat \| Seats \|\n\| --- "},
    "Dock | Depth\n:-- | --:\nNorth | 7\nSouth | 9": {"North|South": r"Dock \| Depth\n:-- \| --:\n"},
    "> Tides turn twice daily.\n> Pilots know them well.": {},
}
TURNS = {
    "Ada: The kiln is cool. We glaze tomorrow.": {"kiln|glaze": "Ada: "},
    "Bo: Hmm. I won't be firing vases.\n\nBowls come first.": {"vases": "won't", "Bowls": "Bo: "},
    "Cy: Clay costs 9 pounds per bag.": {"9 p|s 9|: 9": "Cy: .*9 pounds per bag"},
    "Di: Yeah.": {},
}
NEEDS = {word: need for parts in (PROSE, BLOCKS, TURNS) for needs in parts.values() for word, need in needs.items()}
"""If a result matches the key, it must also match the value."""


def document(seed):
    choice = random.Random(seed)
    if seed % 6 == 5:
        return "\n".join(choice.sample(list(TURNS), len(TURNS)))
    paragraphs = [" ".join(choice.choices(list(PROSE), k=choice.randint(1, 2))) for _ in range(3)]
    parts = [*paragraphs, *choice.sample(list(BLOCKS), 4)]
    return "\n\n".join(["# Notice", *choice.sample(parts, len(parts))])


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    """A token is up to three characters, so white space counts, and tokens merge where two parts meet."""
    made = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    made.pre_tokenizer = pre_tokenizers.Split(Regex(r" ?\w{1,3}|\W{1,2}"), "isolated")
    path = str(tmp_path_factory.mktemp("tokenizer") / "tokenizer.json")
    made.save(path)
    return path


def count_tokens(text):
    return len(re.findall(r" ?\w{1,3}|\W{1,2}", text))


def structures(text):
    """Each block of code, and each table row with its header."""
    lines, found, header = text.split("\n"), set(), ""
    tokens = MARKDOWN.parse(text)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type in ("fence", "code_block"):
            found.add(token.content.strip())
        elif token.type == "tr_open":
            header = lines[token.map[0]] if before.type == "thead_open" else header
            found.add((header, lines[token.map[0]] if lines[token.map[0]] != "…" else header))
        elif token.type == "inline" and re.search(r"\||```|~~~", token.content):
            found.add(f"Fallen into a paragraph: {token.content}")
    return found


def check_spans(selection, sources):
    """The spans are in order and apart, and the text is those spans, with nothing but marks and space between."""
    places = [(span.document, edge) for span in selection.spans for edge in (span.start, span.end)]
    assert places == sorted(places)
    kept = "".join(sources[span.document][span.start : span.end] for span in selection.spans)
    assert re.sub(r"[\s…]|Document \d:", "", selection.text) == re.sub(r"[\s…]", "", kept)
    assert re.sub(r"Document \d:\n|\n\n…(?=\n\n)", "", selection.text) == re.sub(
        r"\n\n…(?=\n\n)", "", "\n\n".join(filter(None, selection.documents))
    )


def check(selection, source):
    check_spans(selection, [source])
    text = selection.text
    assert [word for word, need in NEEDS.items() if re.search(word, text) and not re.search(need, text)] == [], text
    assert structures(text) <= structures(source), text
    assert text == source or [sentence for sentence in PROSE if text.count(sentence) > 1] == [], text


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("question", [None, "Why?"])
def test_every_budget_of_words(unit, question):
    for seed in range(6, 12) if question else range(6):
        source, gist = Document.from_text(document(seed)), Gist(Arbitrary(seed, bool(question)))
        size = len(source.text.split())
        for words in [*range(12), *range(12 + seed % 5, size + 5, 5)]:
            selection = gist.select(source, words, unit=unit, question=question)
            assert (selection.size, selection.original_size) == (len(selection.text.split()), size)
            assert selection.size <= words
            check(selection, source.text)


@pytest.mark.parametrize("unit", UNITS)
def test_every_budget_of_tokens(unit, tokenizer):
    for seed in range(12, 24):
        source, gist = document(seed), Gist(Arbitrary(seed, seed % 2))
        for tokens in range(seed - 12, count_tokens(source) + 20, 19):
            selection = gist.select(source, unit=unit, tokens=tokens, tokenizer=tokenizer, question="Why?" * (seed % 2))
            assert selection.size == count_tokens(selection.text) <= tokens
            check(selection, source)


def test_every_threshold():
    for seed in range(24, 36):
        source, gist = document(seed), Gist(Arbitrary(seed, True))
        selections = [gist.select(source, threshold=step / 5, question="Why?") for step in range(6)]
        for selection in selections:
            check(selection, source)
        assert selections[0].size >= selections[3].size >= selections[5].size == 0


@pytest.mark.parametrize("unit", UNITS)
def test_documents_share_a_ratio(unit):
    for seed in range(36, 48):
        sources = [document(seed), "", document(seed + 100)]
        selection = Gist(Arbitrary(seed, seed % 2)).select(sources, ratio=0.3, unit=unit, question="Why?" * (seed % 2))
        assert 0.2 <= len(selection.text.split()) / len(" ".join(sources).split()) <= 0.3
        assert [sentence for sentence in PROSE if selection.text.count(sentence) > 1] == []
        check_spans(selection, sources)


@pytest.mark.parametrize("unit", ["auto", "sentence"])
@pytest.mark.parametrize(
    ("pattern", "clause"),
    [("damag", "The carrier pays for damages,"), ("pregn", "You may swallow the tablet unless you are pregnant.")],
)
def test_a_match_keeps_its_clause_or_is_refused(pattern, clause, unit):
    for seed in range(3):
        source = f"{document(seed)}\n\n{' '.join(list(PROSE)[7:9])}"
        gist = Gist(Arbitrary(seed))
        with pytest.raises(ConfigurationError, match="exceeds the budget"):
            gist.select(source, len(clause.split()) - 1, unit=unit, keep=pattern)
        for words in range(len(clause.split()), 40, 3):
            selection = gist.select(source, words, unit=unit, keep=pattern)
            assert clause in selection.text
            assert selection.size <= words
            check(selection, source)


SCRAPS = re.findall("[^ ]+", "not if a, b. It 3 kg Ann: # - 1. > ``` | --- * ` [a](b) <p> … 北京。 ， \u200b \xa0")
SCRAPS += [" ", "    ", "\t", "\n", "\n", "\n\n", "\r\n", "\n[a]: b.c\n"]


@settings(max_examples=150)
@given(
    scraps=st.lists(st.tuples(st.sampled_from(SCRAPS), st.sampled_from(["", " "])), min_size=4, max_size=30),
    words=st.integers(0, 12),
    unit=st.sampled_from(UNITS),
    keep=st.sampled_from([(), (), "a", r"-+\s*\S", r"\w\s+\w"]),
    asks=st.booleans(),
)
def test_any_text_at_all(scraps, words, unit, keep, asks):
    source = "".join(map("".join, scraps))
    try:
        selection = Gist(Arbitrary(0, asks)).select(source, words, unit=unit, keep=keep, question="Why?" * asks)
    except ConfigurationError:
        assert keep
    else:
        assert len(selection.text.split()) <= selection.size <= words
        check_spans(selection, [source])


@pytest.mark.parametrize("unit", ["auto", "word"])
@pytest.mark.parametrize(
    ("start", "part"),
    [
        ("", "Boat {} is not late, if it sails. "),
        ("", "not on the boat {}, "),
        ("", "第{}号，"),
        ("Only if:\n\n", "- item {}\n"),
        ("a | b\n--- | ---\n", "row | {}\n"),
        ("", "Ann: word {}\nBo: yes\n"),
    ],
)
def test_time_is_linear(start, part, unit):
    def seconds(count):
        text, started = start + "".join(map(part.format, range(count))), time.process_time()
        Gist(Arbitrary(0)).select(text, ratio=0.3, unit=unit)
        return time.process_time() - started

    assert seconds(1000) < 25 * seconds(100) + 0.3


def test_a_piece_of_an_endless_sentence_needs_no_chain_of_others():
    text = "".join(f"not boat {number}, " for number in range(3000))
    relations = Relations(Document.from_text(text))
    assert relations.size > 80
    assert {needed for piece in range(relations.size) for needed in relations.needed(piece, True, True)} == {0}
    assert not list(relations.needed(relations.size - 1, True, True))


def test_a_long_text_is_never_tokenised_at_once(tokenizer, monkeypatch):
    real, lengths = budget._tokenizer(tokenizer), []

    class Recording:
        def encode(self, text, **options):
            lengths.append(len(text))
            return real.encode(text, **options)

    monkeypatch.setattr(budget, "_tokenizer", lambda name: Recording())
    monkeypatch.setattr(budget, "_CHUNK", 500)
    text = " ".join(f"Boat {number} sails." for number in range(2000))
    selection = Gist(Arbitrary(0)).select(text, tokens=50, tokenizer=tokenizer)
    assert sum(lengths) < len(text)
    assert selection.original_size == pytest.approx(count_tokens(text), rel=0.01)
    assert max(lengths) <= 1000

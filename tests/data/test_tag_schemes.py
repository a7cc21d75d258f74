import itertools

import pytest

from gistnlp.data.tag_schemes import convert, may_follow, spans


def written(scheme, pieces):
    """The tags of (kind, length) pieces by the scheme's definition. The kind None is outside every span."""
    tags, previous = [], None
    for kind, length in pieces:
        prefixes = {
            "BIO": "B" + "I" * (length - 1),
            "IOB1": ("B" if kind == previous else "I") + "I" * (length - 1),
            "BIOUL": "U" if length == 1 else "B" + "I" * (length - 2) + "L",
            "BMES": "S" if length == 1 else "B" + "M" * (length - 2) + "E",
        }[scheme]
        tags += [f"{prefix}-{kind}" if kind else "O" for prefix in prefixes]
        previous = kind
    return tuple(tags)


def sentences(length):
    if not length:
        yield []
    for size, kind in itertools.product(range(1, length + 1), [None, "X", "Y"]):
        yield from ([(kind, size), *rest] for rest in sentences(length - size))


@pytest.mark.parametrize("scheme", ["BIO", "IOB1", "BIOUL", "BMES"])
def test_the_allowed_sequences_are_those_that_the_scheme_writes(scheme):
    wanted = {written(scheme, pieces) for pieces in sentences(3)}
    candidates = itertools.product({tag for tags in wanted for tag in tags}, repeat=3)
    assert wanted == {
        tags for tags in candidates if all(may_follow(*pair, scheme) for pair in itertools.pairwise(["O", *tags, "O"]))
    }


@pytest.mark.parametrize("source", ["BIO", "IOB1", "BIOUL", "BMES"])
@pytest.mark.parametrize("target", ["BIO", "BIOUL"])
def test_any_scheme_converts_and_keeps_its_spans(source, target):
    for pieces in sentences(4):
        assert tuple(convert(written(source, pieces), target)) == written(target, pieces)
        assert spans(written(source, pieces)) == spans(written(target, pieces))

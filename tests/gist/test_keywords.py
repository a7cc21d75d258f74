import time

import pytest

from gistnlp.gist import Gist
from tests.gist.stubs import Named


def found(text, **scores):
    return set(Gist(Named(**scores)).keywords(text, 20))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask the North Fenwick Water Supply Board.", {"Ask", "North Fenwick Water Supply Board"}),
        ("city bus fleet battery replacement plan", {"battery replacement plan"}),
        ("It is on Android 14 and Python 3.12, or on Android 9.", {"Android 14", "Python 3.12", "Android 9"}),
        ("In Oslo 300 people are on a boat in June 2020.", {"Oslo", "people", "boat"}),
        ("It is in C, C++, F#, .NET or Node.js, over TCP/IP.", {"C", "C++", "F#", ".NET", "Node.js", "TCP/IP"}),
        ("The WHO and those who are in the US do NOT agree.", {"WHO", "US", "agree"}),
        ("THIS IS WHO WE ARE", set()),
        ("A hydro-\nelectric dam is a hydroelectric dam.", {"hydroelectric dam"}),
        ("A long-\r\nterm lease is a long-term lease.", {"long-term lease"}),
        ("The ﬁre oﬃce is a fire office.", {"fire office"}),
        ("A family supply was firmly sealed, as Oru et al. said.", {"family supply", "Oru"}),
        (
            '# Kelp\n\n<b class="x">Seals</b> and [otters](https://sea.example/fur).\n\n```\nrun fast\n```',
            {"Kelp", "Seals", "otters"},
        ),
        ("Write to kim@sea.example or www.sea.example/help.", {"Write"}),
        ("Ada Voss: Um, the kiln.\nBo Lund: Uh, yeah, the glaze.\nAda Voss: Hmm.", {"kiln", "glaze"}),
    ],
)
def test_kinds_of_phrase(text, expected):
    assert found(text) == expected


def test_the_bundled_detector_finds_an_acronym_that_is_also_a_function_word():
    text = "WHO tracks cholera. Ministries send their counts to WHO, and WHO then maps each outbreak."
    assert "WHO" in Gist.load().keywords(text, 3)


@pytest.mark.parametrize("part", ["w{}-", "w{} ", "kelp w{}. ", "a@{}", "w{}-\n"])
def test_time_is_linear(part):
    def seconds(count):
        text, started = "".join(map(part.format, range(count))), time.process_time()
        Gist(Named()).keywords(text, count)
        return time.process_time() - started

    assert seconds(10_000) < 20 * seconds(1000) + 0.2

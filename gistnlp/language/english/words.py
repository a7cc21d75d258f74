"""What the gist detector knows about English without a tagger: function words, plurals and stems."""

import functools
import re
import threading
import unicodedata

import Stemmer

from gistnlp.language.tokens import is_word


def word_set(words: str) -> frozenset[str]:
    """The set of the space-separated words in a string."""
    return frozenset(words.split())


STOP_WORDS = word_set("""
    a an the this that these those each every either neither some any no none all both half few many much more most
    less least several such other others another same own enough various
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers
    herself it its itself they them their theirs themselves who whom whose which what whoever whatever
    someone anyone everyone nobody something anything everything nothing
    am is are was were be been being do does did done doing have has had having will would shall should can could may
    might must ca wo cannot n't 's 're 've 'll 'd 'm get go make made take put say see seem seems seemed become becomes
    became give keep using used
    about above across after against along among amongst around as at before behind below beside besides between beyond
    by down due during except for from in into of off on onto out over per since through throughout to toward towards
    under until up upon via with within without
    and or but nor so yet if unless because although though while whereas whether than then when whenever where wherever
    why how however therefore thus hence otherwise moreover nevertheless meanwhile instead
    not never also again almost already always alone anyway anywhere back else elsewhere even ever everywhere further
    here there indeed just mostly now nowhere often once only perhaps please quite rather really sometimes somewhere
    still together too very well former latter first last next third
    one two three four five six seven eight nine ten eleven twelve fifteen twenty forty fifty sixty hundred
""")


@functools.lru_cache(maxsize=1 << 16)
def is_content(token: str) -> bool:
    """Whether a lower-case token is a word that carries meaning of its own."""
    return token not in STOP_WORDS and is_word(token)


@functools.lru_cache(maxsize=1 << 16)
def singular(token: str) -> str:
    """A lower-case token without its regular plural ending."""
    if len(token) > 4 and token.endswith("ies"):
        return token[:-3] + "y"
    return token[:-1] if len(token) > 3 and token.endswith("s") and not token.endswith(("ss", "us", "is")) else token


_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()  # A stemmer keeps its state between calls.
_NOT_SEARCHED = (STOP_WORDS | word_set("s t d m ll re ve don doesn didn isn aren wasn weren")) - word_set("""
    one two three four five six seven eight nine ten eleven twelve fifteen twenty forty fifty sixty hundred
    first last next third former latter half back well due ca
""")
_SEARCH_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ACCENTS = re.compile(r"[\u0300-\u036f\u00ad]")


@functools.lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """The Snowball stem of a lower-case English word: `refunds` and `refunded` give `refund`."""
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(word))


def content_stems(text: str) -> list[str]:
    """The stems under which a text is indexed: in order, in lower case, and without accents or function words.

    Numbers count, in digits or in words. Each Chinese or Japanese character is a word.
    """
    if text.isascii():
        words = _ASCII_WORD.findall(text.lower())
    else:
        words = _SEARCH_WORD.findall(_ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold())
    return [stem(word) for word in words if word not in _NOT_SEARCHED]

"""What the gist detector knows about English without a tagger: function words and plurals."""

import functools

from gistnlp.text._words import is_word


def word_set(words: str) -> frozenset[str]:
    """The words of a string."""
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

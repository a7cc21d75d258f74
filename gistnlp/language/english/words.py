"""English function words, and the rules that are made of single words."""

from gistnlp.language.rules import ClauseRules, PhraseRules, SentenceRules, word_set
from gistnlp.patterns import deferred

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
NOT_SEARCHED = (STOP_WORDS | word_set("s t d m ll re ve don doesn didn isn aren wasn weren")) - word_set("""
    one two three four five six seven eight nine ten eleven twelve fifteen twenty forty fifty sixty hundred
    first last next third former latter half back well due ca
""")
NEGATIONS = word_set("""
    not no never cannot without neither nor none nobody nothing nowhere hardly scarcely barely rarely seldom
    dont doesnt didnt cant wont isnt arent wasnt werent shouldnt couldnt wouldnt mustnt hasnt havent hadnt
    unable unlikely refuse refuses refused deny denies denied fail fails failed avoid prohibited forbidden
    banned lack lacks lacked impossible untrue
""")

SENTENCE_RULES = SentenceRules(
    titles=word_set("""
        mr mrs ms dr prof st mt sen rep gov gen lt col sgt capt cmdr rev vs v approx cf e.g i.e viz
    """),
    short_forms=word_set("""
        inc corp co ltd llc bros jr sr etc al dept univ assn ave eng esp incl resp ph.d n° jan feb apr jun jul aug sep
        sept oct nov dec fig figs eq eqs eqn vol pp ch ref refs nos
    """),
    before_a_number=word_set("no art sec tab para mar ca ext"),
    labels=word_set("""
        vitamin hepatitis plan type class grade group option model phase series size level point part step page version
        figure table section chapter article clause appendix annex exhibit schedule
    """),
    openers=STOP_WORDS - word_set("will may do get go make put see take one first last next former"),
    open_line=deferred(r"(?:\b(?:an?|the|of|to|and|or|for|with|by|from|not|never|unless)|n['’]t)[ \r]*\n\Z"),
)

_SUBORDINATING = word_set("if unless except because although though whereas while when whenever until which")
_PREPOSING = word_set("""
    who whom whose where since as once provided subject including such after before in on at for with without by from
    to under during despite according following upon given however therefore meanwhile moreover thus also then so
""")
CLAUSE_RULES = ClauseRules(
    conjunctions=_SUBORDINATING | {"but"},
    subordinators=_SUBORDINATING | _PREPOSING,
    contrasts=word_set("but"),
    exceptions=word_set("unless except excluding instead rather"),
    condition=deferred(
        r"\b(?:if|unless|except|excluding|provid(?:ed|ing)|assuming|until|when(?:ever)?|while|where|once|only|otherwise"
        r"|notwithstanding|before|after|subject to|save|long as|in case|in the event|the extent|on condition|other than"
        r"|apart from|but (?:not|for)|^should|^had)\b"
    ),
    numbers=word_set("""
        zero one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty
        seventy eighty ninety half hundred thousand million billion trillion dozen lakh crore bn mn
    """),
    between_numbers=word_set("to and or"),
    within_a_unit=word_set("""
        per square cubic metric nautical fluid light degrees business working calendar percentage
    """),
    before_a_number=deferred(
        r"\b(?:(?:more|less|fewer|greater) than|at (?:least|most)|up to|over|under|about|nearly|almost|minus|half an?"
        r"|usd|eur|gbp|us\$) $"
    ),
)

PHRASE_RULES = PhraseRules(
    never_alone=word_set("""
        january february march april june july august september october november december monday tuesday wednesday
        thursday friday saturday sunday today yesterday tomorrow thousand million billion figure fig table section page
        chapter
    """),
    no_topic=word_set("""
        et al etc e.g. i.e. said says told according include includes including provide provides shown shows need needs
        gets got makes takes gives uses goes going want wants think know like allow allows require requires yes
    """),
    stressed=word_set("""
        not no never and or all any do is are the of in to be if you must only shall may should very
    """),
    # A participle or an adverb. `family`, `supply`, `anomaly` and `assembly` are nouns.
    no_noun=deferred(r"[a-z]{2,}(?:[a-df-z]ed|(?<!ami|oma|opo|emb|upp|rep|erf)ly)"),
)

"""Texts and contexts for the tests of the question-aware detector. All the texts were written for them by a model."""

from hypothesis import strategies as st

from gistnlp.documents import Document
from gistnlp.gist.scoring.evidence import Context, Sentences

LEASE = """The tenant pays the rent on the first day of each month. Late rent carries a fee of 25 dollars.

The landlord pays for repairs to the roof, the boiler and the plumbing. The tenant must report a leak at once.

Cats are allowed, but dogs are not. Smoking is forbidden in the whole building.

Either party may end the lease with sixty days of written notice. The deposit is returned within three weeks."""

NEWS = """Harbor Foods reported a weak quarter on Tuesday. Sales fell 8 percent as shoppers turned to cheaper brands.
The chief executive stepped down after the board rejected her plan to close forty stores. Shares dropped sharply in
early trading. The company employs about 12,000 people in nine states. An interim leader will be named next week."""

MANUAL = """Thank you for choosing the Breeze 200 fan. Place the unit on a flat surface, away from curtains. The
warranty covers parts and labour for two years. Wipe the blades with a damp cloth once a month. The remote takes two
AAA cells. Unused items may be sent back within thirty days for your money back."""

_WORDS = st.sampled_from(
    ["oil", "spills", "dog", "red", "the", "is", "ferry", "$3.50", "İz", "漢字", "[SEP]", "\ud83d"]
)
PHRASES = st.lists(_WORDS, min_size=1, max_size=12).map(" ".join)
_SENTENCES = PHRASES.map(lambda phrase: f"Then {phrase}.")
_BLOCKS = st.lists(_SENTENCES, min_size=1, max_size=5).map(" ".join) | PHRASES.map("# {}".format)
TEXTS = st.lists(st.lists(_BLOCKS, max_size=6).map("\n\n".join), min_size=1, max_size=3)


def context_of(question, *texts):
    return Context(question, [Sentences.of(Document.from_text(text)) for text in texts])

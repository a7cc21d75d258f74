import pickle
import random

import pytest
import Stemmer

from gistnlp import Gist
from gistnlp.documents import Document
from gistnlp.gist.selection.budget import count_words
from gistnlp.language import Language, language_rules
from gistnlp.language.others import ENTRIES

TEXTS = {
    "es": (
        "La biblioteca municipal abrió en 1920 junto al río. El edificio tiene tres plantas y un jardín. "
        "Las reparaciones del tejado costaron dos millones de euros. La biblioteca municipal presta libros a todos.",
        "¿Cuánto costó la reparación?",
        "reparaciones",
        "biblioteca municipal",
    ),
    "ru": (
        "Городская библиотека открылась у реки. В здании три этажа и большой сад. "
        "Ремонт крыши стоил два миллиона. Городская библиотека выдаёт книги всем жителям.",
        "Кто чинил крышу?",
        "крыши",
        "Городская библиотека",
    ),
    "hi": (
        "पुस्तकालय नदी के पास खुला। इमारत में तीन मंज़िलें हैं। छत की मरम्मत पर बीस लाख खर्च हुए। पुस्तकालय में किताबें हैं।",
        "मरम्मत में कितना खर्च हुआ?",
        "मरम्मत",
        "पुस्तकालय",
    ),
    "zh": (
        "图书馆在河边。大楼有三层和一个花园。屋顶的维修花了两百万元。图书馆是居民借书的地方。他们喜欢这个图书馆。",
        "维修屋顶花了多少钱？",
        "维修",
        "图书馆",
    ),
    "ja": (
        "図書館は川のそばにあります。建物は三階建てです。屋根の修理には二百万円かかりました。図書館は本を貸します。",
        "屋根の修理はいくらですか？",
        "修理",
        "図書館",
    ),
    "ko": (
        "도서관은 강가에 문을 열었다. 건물은 삼 층이다. 지붕의 수리에는 이백만 원이 들었다. 도서관에서 책을 빌린다.",
        "지붕을 수리한 비용은?",
        "지붕",
        "도서관",
    ),
    "th": (
        "ห้องสมุดของเมืองตั้งอยู่ริมแม่น้ำและเปิดให้ประชาชนเข้าใช้ได้ทุกวันตั้งแต่เช้า "
        "การซ่อมหลังคาใช้เงินสองล้านบาทและใช้เวลานานกว่าหกเดือนจึงจะเสร็จเรียบร้อย "
        "เด็กนักเรียนชอบมาอ่านหนังสือที่ห้องสมุดหลังเลิกเรียนเพราะห้องสมุดเงียบและเย็นสบาย",
        "ซ่อมหลังคาใช้เงินเท่าไร",
        "หลังคา",
        "ห้องสมุด",
    ),
}


@pytest.mark.parametrize("code", TEXTS)
def test_a_language_is_detected_and_its_evidence_and_keywords_are_found(code, caplog):
    text, question, evidence, keyword = TEXTS[code]
    gist = Gist.load()
    assert Document.from_text(text).language == code
    best = max(gist.score(text, question)["sentences"], key=lambda one: one["score"])
    assert evidence in text[best["start"] : best["end"]]
    assert keyword not in text[best["start"] : best["end"]]
    assert keyword in gist.keywords(text, 1)[0]
    assert 0 < count_words(gist.compress(text, words=15)) <= 15
    assert not caplog.text


def test_only_a_language_without_rules_gets_the_warning():
    swahili = "Maktaba ya mji ilifunguliwa karibu na mto na ina vitabu vingi kwa ajili ya watoto na watu wazima. " * 2
    for question in (None, "maktaba"):
        (scored,) = Gist.load().scored([swahili], question)
        assert "does not look like English" in scored.warnings[0]


def test_every_snowball_language_is_registered():
    assert set(Stemmer.algorithms()) - {one.stemmer for one in ENTRIES.values()} <= {
        "english",
        "porter",
        "dutch_porter",
    }
    assert "la" not in Language.list_available()


@pytest.mark.parametrize(
    ("code", "one", "other"),
    [("es", "Canción", "cancion"), ("de", "Häuser", "Haus"), ("tr", "IRMAK", "ırmaklar"), ("ar", "الكِتَاب", "الكتاب")],
)
def test_forms_of_a_word_have_one_stem(code, one, other):
    assert language_rules(code).stems(one) == language_rules(code).stems(other) != []


@pytest.mark.parametrize(
    ("code", "sentences"),
    [
        ("de", ["Am 3. Mai kam Dr. Weber, z.B. mit Anna.", "Er wurde 42.", "Dann ging er."]),
        ("es", ["La Sra. García llegó.", "¿Quién paga?", "Nadie."]),
        ("ar", ["أين الكتاب؟", "هو هنا."]),
    ],
)
def test_sentences(code, sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in language_rules(code).sentences(text)] == sentences


def test_thai_counts_about_as_many_words_as_it_has():
    words = "เด็ก นักเรียน ชอบ มา อ่าน หนังสือ ที่ ห้องสมุด หลัง เลิก เรียน".split()  # noqa: SIM905
    assert 0.6 * len(words) <= count_words("".join(words)) <= 1.2 * len(words)


@pytest.mark.parametrize("code", ENTRIES)
def test_words_and_sentences_cover_any_text_in_order(code):
    language, generator = language_rules(code), random.Random(code)
    assert pickle.loads(pickle.dumps(language)) is language
    letters = "".join(text for text, *_ in TEXTS.values()) + "\n\xad_々ー\ud800" * 20
    for size in (0, 1, 30, 300):
        text = "".join(generator.choices(letters, k=size))
        tokens, spans = language.words(text)
        assert all(tokens)
        assert len(tokens) == len(spans)
        assert all(language.stems(text))
        for own in (spans.tolist(), language.sentences(text)):
            assert "".join("".join(text[start:end] for start, end in own).split()) == "".join(text.split())

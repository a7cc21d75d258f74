"""Cuts that would mislead, with the bundled detector or with scores that tempt the selection."""

import pytest

from gistnlp.documents import document_from_bytes
from gistnlp.errors import ConfigurationError
from gistnlp.gist import Gist
from tests.gist.stubs import Named


def shortened(text, words, unit="auto", keep=(), **scores):
    return Gist(Named(**scores)).compress(text, words=words, unit=unit, keep=keep)


def test_an_item_keeps_the_line_that_governs_it():
    text = "While it rains, never:\n\n- open the hatch\n- climb the mast\n- swim"
    assert shortened(text, 9, mast=9) == "While it rains, never:\n\n…\n\n- climb the mast"


def test_an_item_does_not_join_another_list():
    text = "You must not:\n\n- feed gulls\n- swim\n\nThe rest is up to you.\n\n- read\n- feed cats"
    assert shortened(text, 10, keep="feed") == "You must not:\n\n- feed gulls\n\n…\n\n- feed cats"


def test_a_condition_that_is_left_out_is_marked():
    assert shortened("Dogs may board unless they bite the crew.", 4) == "Dogs may board…"
    assert shortened("Dogs may board for free. Unless they bite the crew.", 5, dogs=9) == "Dogs may board for free.…"
    text = "Dogs may board if:\n\n- they are small\n- they wear a muzzle"
    assert shortened(text, 8, small=9) == "Dogs may board if:\n\n- they are small…"


def test_a_negation_holds_across_a_short_line():
    assert shortened("Do not restart the\nOracle server today.", 4, oracle=9, server=9).startswith("…not restart")


def test_a_number_keeps_its_scale_and_unit():
    text = "The bridge will cost about 7 million euros over its life."
    assert "7" not in shortened(text, 3, "word", **{"7": 9})
    assert shortened(text, 4, "word", **{"7": 9}) == "about 7 million euros"


@pytest.mark.parametrize(
    "main", ["The school will open a second library next year.", "Parliament passed the new fishing law late today."]
)
def test_the_main_sentence_beats_two_short_ones(main):
    assert Gist.load().compress(f"{main} Parents cheered. It costs 6 million.", words=9) == main


def test_a_footer_is_kept_once():
    text = "".join(f"{step}\nProperty of Orsk Tile Works.\n\n" for step in ("Mix it.", "Pour it.", "Let it set."))
    assert shortened(text, 15, orsk=9).count("Orsk") == 1


def test_code_is_kept_whole_or_not_at_all():
    code = "```py\nif late:\n    wait()\n```"
    text = f"Ferries wait for trains.\n\n{code}\n\nThat is all there is to it."
    assert shortened(text, 5, late=99) == code
    assert shortened(text, 4, late=99) == "Ferries wait for trains."


def test_a_row_keeps_its_header_and_rule():
    text = "Boat | Seats\n--- | ---\nTern | 80\nSkua | 95\nAuk | 20"
    assert shortened(text, 10, skua=9) == "Boat | Seats\n--- | ---\n…\nSkua | 95"


def test_subtitles_give_their_words():
    cues = (
        "WEBVTT\n\n1\n00:01.000 --> 00:02.000\nThe tide is\n\n2\n00:02.000 --> 00:04.000\nout. Oh well, so it goes.\n"
    )
    assert Gist(Named(tide=9)).compress(document_from_bytes(cues.encode(), "a.vtt"), words=4) == "The tide is out."


CONTRACT = """1. Liability

1.1 The Supplier is not liable for lost profits, and the Buyer shall insure its own stock.

2. Notices

2.1 Notices must be in writing.
"""


def test_a_contract_keeps_clauses_and_no_bare_heading():
    kept = "1. Liability\n\n1.1 The Supplier is not liable for lost profits,…"
    assert shortened(CONTRACT, 11, keep="(?i)liab") == kept
    with pytest.raises(ConfigurationError, match="with their clauses"):
        shortened(CONTRACT, 6, keep="(?i)liab")
    assert shortened(CONTRACT, 10, notices=9, liability=9) == "2. Notices\n\n2.1 Notices must be in writing."


def test_a_meeting_keeps_speakers_and_no_fillers():
    text = "Ada: Hmm hmm hmm.\nBo: Yeah.\nAda: Um.\nBo: Right, well, so.\n\nThe case is rubber.\nAda: Okay."
    assert shortened(text, 8, hmm=99, yeah=99, rubber=9) == "Bo: Right, well, so.\n\nThe case is rubber."


def test_a_paper_ranks_its_addresses_and_bibliography_last():
    references = "\n\n".join(f"Oru, A. {year}. Kelp Beds. Sea Press." for year in (1999, 2004, 2011))
    text = f"Kelp\n\nkim@sea.example\n\nAbstract\n\nKelp shelters young fish.\n\nReferences\n\n{references}"
    assert shortened(text, 6, oru=99, kim=99) == "Abstract\n\nKelp shelters young fish."


def test_half_of_a_chinese_paragraph():
    text = "港口今天关闭。渔船都已回港。风力将达十级。学校停课一天。"
    kept = Gist.load().compress(text, ratio=0.5)
    assert [sentence in text for sentence in kept.split("。")[:-1]] == [True, True]


def test_a_sentence_that_announces_the_point_comes_first():
    text = "Many ports still burn diesel all day long. We propose a charger for small ferries."
    assert shortened(text, 8) == "We propose a charger for small ferries."

"""Cuts of logs, data, code, mail and prose that would mislead, each with the bundled scorers."""

import base64
import json

import pytest

from gistnlp import Gist
from gistnlp.documents import Document, document_from_bytes
from gistnlp.errors import ConfigurationError
from tests.gist.stubs import Named
from tests.support import write_lines

gist = Gist.load()


def records(count, **special):
    """A log of so many lines. A keyword such as `at7` gives one line's level and message."""
    messages = (
        special.get(f"at{number}", f"INFO Sold ticket {number} at gate {number % 3}") for number in range(count)
    )
    return "".join(f"2025-02-03 08:{number // 60:02}:{number % 60:02} {one}\n" for number, one in enumerate(messages))


def test_lines_are_whole_and_a_gap_names_its_lines():
    log = records(9, at2="WARN The ramp is stuck. Retrying", at6="INFO Gave up. The booking was dropped")
    expected = "… lines 1-6 …\n2025-02-03 08:00:06 INFO Gave up. The booking was dropped\n… lines 8-9 …"
    assert gist.compress(log, words=20, question="Was the booking dropped?") == expected


@pytest.mark.parametrize("question", [None, "What errors occurred?", "What went wrong?"])
@pytest.mark.parametrize("level", ["ERROR", "[error]", "level=error", "\x1b[31mERROR\x1b[0m"])
def test_errors_come_before_repeats(question, level):
    errors = {f"at{number}": f"{level} The gate {number} is jammed" for number in range(10, 300, 50)}
    kept = gist.compress(records(300, **errors), words=90, question=question)
    assert kept.count("is jammed") == 6


def test_a_rare_line_comes_before_repeats():
    assert "timetable" in gist.compress(records(200, at120="INFO Loaded the winter timetable"), words=40)


def test_a_failed_test_comes_under_its_suite_and_no_suite_stands_bare():
    passes = "".join(f"    ✓ opens the gate when the tide is in ({number} ms)\n" for number in range(9))
    failure = "    ✕ rounds the fare to the nearest cent (4 ms)\n"
    output = "\n".join(f"  {name}\n{passes}{failure * (name == 'Fares')}" for name in ("Gates", "Fares", "Lamps"))
    kept = [line for line in gist.compress(output, words=26).splitlines() if not line.startswith("…")]
    assert kept == ["  Fares", failure.rstrip()]


def test_a_field_stays_under_the_first_line_of_its_record():
    fields = "Built: 1998-04-02\nHull: steel/3\nEngine: d-{}\nCall-Sign: GX_7\nBerth: n/4\n"
    output = "\n".join(f"Vessel: {name}\n{fields.format(name * 2)}" for name in ("aa", "bb", "cc"))
    kept = gist.compress(output, words=16, question="d-bbbb", input_format="log")
    assert kept.index("Vessel: bb") < kept.index("Engine: d-bbbb")


def test_a_traceback_gives_its_exceptions_before_its_frames():
    frames = "".join(f'  File "/app/dock.py", line {line}, in moor\n    tie(rope, {line})\n' for line in range(6))
    opening = f"Traceback (most recent call last):\n{frames}"
    link = "During handling of the above exception, another occurred:"
    text = f"{opening}KeyError: 'rope'\n\n{link}\n\n{opening}OSError: Adrift\n"
    kept = gist.compress(text, words=30, question="What is the root cause?").splitlines()
    assert {"KeyError: 'rope'", "OSError: Adrift"} <= set(kept)


def test_a_cause_stays_under_its_record():
    trace = "\n".join(["ERROR The sale stopped", *(f"\tat dock.Till.ring(Till.java:{line})" for line in range(30))])
    kept = gist.compress(
        records(40, at20=f"{trace}\nCaused by: dock.NoChangeException: out of coins"), words=24, question="coins"
    )
    assert kept.splitlines()[1:4] == [
        "2025-02-03 08:00:20 ERROR The sale stopped",
        "… lines 22-51 …",
        "Caused by: dock.NoChangeException: out of coins",
    ]


def test_a_row_of_a_column_table_keeps_its_header():
    rows = "".join(f"boat-{number:<5}{'Sunk' if number == 7 else 'Afloat':<9}{number}d\n" for number in range(12))
    kept = gist.compress(f"NAME      STATUS   AGE\n{rows}", words=14, question="Which boat has sunk?")
    assert kept == "NAME      STATUS   AGE\n… lines 2-8 …\nboat-7    Sunk     7d\n… lines 10-13 …"


def test_a_json_lines_log_is_one_document(command):
    write_lines(
        "app.jsonl", [{"level": "error" if number == 30 else "info", "msg": f"sale {number}"} for number in range(50)]
    )
    status, output, _ = command("compress", "app.jsonl", "--words", 13)
    assert (status, output) == (0, '… lines 1-30 …\n{"level": "error", "msg": "sale 30"}\n… lines 32-50 …\n')


def test_a_change_keeps_the_line_that_it_replaces_and_its_file():
    lines = "-rope==1\n-sail==2\n-oar==3\n+rope==4\n+sail==5\n+oar==6\n mast==7\n"
    patch = f"diff --git a/parts.txt b/parts.txt\n--- a/parts.txt\n+++ b/parts.txt\n@@ -1,4 +1,4 @@\n{lines}"
    assert (
        gist.compress(patch, words=8, question="What changed about the sail?")
        == "…\n+++ b/parts.txt\n…\n-sail==2\n…\n+sail==5\n…"
    )


BOATS = json.dumps(
    {"boats": [{"name": f"boat-{number}", "seats": 3 * number} for number in range(200)]}, separators=(",", ":")
)


def test_minified_json_gives_the_object_that_answers():
    kept = gist.compress(BOATS, words=7, question="How many seats has boat-41?")
    assert json.loads(kept) == {"boats": ["… 40 items", *json.loads(BOATS)["boats"][40:42], "… 158 items"]}


def test_a_value_of_a_large_object_keeps_the_objects_name():
    items = [{"id": 900 + number, "notes": ["calm sea"] * 60, "port": f"P{number}"} for number in range(9)]
    kept = json.loads(gist.compress(json.dumps(items), words=17, question="Which port has 904?"))
    assert (kept[0], kept[1]["id"], kept[1]["port"], kept[2:]) == ("… 4 items", 904, "P4", ["… 4 items"])
    assert len(kept[1].get("notes", ())) < 9


@pytest.mark.parametrize("text", [BOATS, "QUJD" * 40_000, "a,b;" * 5000, "港口关闭渔船回港" * 500], ids=range(4))
def test_a_text_without_spaces_does_not_count_as_one_word(text):
    selection = Gist(Named()).select(text, words=20)
    assert len(selection.text) <= 20 * 40
    assert selection.text or "Nothing fits" in selection.warnings[-1]


def test_chinese_without_punctuation_gives_what_fits():
    kept = gist.compress("港口今天关闭渔船都已回港风力将达十级学校停课一天" * 20, words=12)
    assert 8 <= len(kept.strip("…")) <= 12


def test_a_chat_keeps_roles_and_the_later_word():
    texts = [
        "Get me a cabin on the night boat.",
        "Your cabin is number nine, on the upper deck.",
        "Scratch that. Give me cabin two instead.",
        "Fine, and thank you for travelling with us today.",
    ]
    chat = [{"role": ["user", "assistant"][number % 2], "content": text} for number, text in enumerate(texts)]
    kept = json.loads(gist.compress(json.dumps(chat), words=24, question="Which cabin is mine?"))
    assert [message["role"] for message in kept if "cabin two" in message["content"]] == ["user"]


def test_a_function_is_whole_and_under_its_class():
    methods = "".join(f"\n    void step{number}() {{\n        count += {number};\n    }}\n" for number in range(6))
    source = f"class Dock {{\n{methods}\n    int readTideLevel() {{\n        return gauge.get();\n    }}\n}}\n"
    kept = gist.compress(source, words=14, question="Where is the tide level read?")
    assert kept.startswith(
        "class Dock {\n… lines 2-26 …\n    int readTideLevel() {\n        return gauge.get();\n    }"
    )


def test_a_yaml_value_keeps_its_keys_and_its_documents_name():
    parts = (
        f"kind: Boat\nmetadata:\n  name: {name}\nspec:\n  crew: 2\n  hull:\n    length: {len(name)}\n"
        for name in ("tern", "gannet", "auk")
    )
    kept = gist.compress("---\n".join(parts), words=24, question="What is the length of gannet?").splitlines()
    assert {"  name: gannet", "spec:", "  hull:", "    length: 6"} <= set(kept)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("title", ["", "Fares for May\n\n"])
def test_a_csv_row_keeps_its_header(separator, title):
    rows = [("route", "adult", "child"), *((f"r{number}", str(20 + number), str(number)) for number in range(40))]
    document = document_from_bytes((title + "\n".join(map(separator.join, rows))).encode(), "fares.csv")
    kept = gist.compress(document, words=7 if separator == "\t" else 3, question="child fare of r17")
    assert kept.replace(separator, ",") == "route,adult,child\n…\nr17,37,17"


def test_a_mail_gives_its_decoded_reply_before_what_it_quotes():
    body = "The crossing is now on the ninth, from the café pier.\n\n"
    body += "On Monday, the office wrote:\n> The crossing date is the fifth.\n"
    headers = "From: mate@example.test\nSubject: =?utf-8?q?Travers=C3=A9e?=\nContent-Type: text/plain; charset=utf-8\n"
    mail = f"{headers}Content-Transfer-Encoding: base64\n\n{base64.b64encode(body.encode()).decode()}\n"
    expected = "From: mate@example.test\nSubject: Traversée\n\nThe crossing is now on the ninth, from the café pier."
    assert gist.compress(mail, words=19, question="What is the crossing date?") == expected


def test_figures_keep_their_column_labels_and_their_group():
    text = "Sales report\n\nHalf Year Ended\n\nJune 2025\n\nJune 2024\n\nFuel 40 35\n\n"
    text += "East:\n\nFares 90 80\n\nWest:\n\nFares 71 60\n\nIt was a calm year."
    kept = Gist(Named(**{"71": 99})).compress(text, words=12)
    assert " ".join(kept.split()) == "Half Year Ended June 2025 June 2024 … West: Fares 71 60"


def test_text_never_stands_under_another_heading():
    text = "## Fares\n\nThey rise in May.\n\n### Vote\n\nIt passed.\n\n"
    text += "## Pier\n\nIt needs paint and new rails.\n\n### Vote\n\nMembers refused."
    kept = Gist(Named(rise=50, refused=99, members=99)).compress(text, words=14)
    assert kept == "## Fares\n\nThey rise in May.\n\n…\n\n## Pier\n\n…\n\n### Vote\n\nMembers refused."


def test_a_lead_in_comes_with_its_code_or_not_at_all():
    text = "Boats need ropes.\n\nor, to be brief,\n\n```\ntie --fast --twice now\n```\n\nKnots hold well."
    for words in range(3, 16):
        kept = Gist(Named(brief=99)).compress(text, words=words)
        assert "brief" not in kept or "--fast" in kept


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Crews were told to moor bow first.", "Now the opposite turns out to be safer."),
        ("Can dogs board the night boat?", "Only on a lead, and only on deck."),
        ("Tickets are refunded in full.", "However, a fee is charged after noon."),
    ],
)
def test_a_sentence_brings_the_one_that_answers_or_limits_it(first, second):
    text = (
        f"The pier is long and quite old. {first} {second} Gulls nest on the roof each year. The cafe is shut for now."
    )
    scores = dict.fromkeys(first.lower().split()[1:3], 9)
    assert Gist(Named(**scores)).compress(text, words=len(f"{first} {second}".split())) == f"{first} {second}"


def test_a_pronoun_brings_what_it_refers_to():
    text = "Gulls nest on the old roof. The harbour bought a tug. It burns no diesel at all. The cafe is shut for now."
    assert Gist(Named(diesel=99)).compress(text, words=12) == "The harbour bought a tug. It burns no diesel at all."


@pytest.mark.parametrize("name", ["Tern", "Skua"])
def test_titles_count_and_say_whose_a_text_is(name, command):
    documents = [
        {"title": f"{boat} class", "text": f"The hull is steel. It carries {seats} people."}
        for boat, seats in (("Tern", 80), ("Skua", 95))
    ]
    write_lines("boats.jsonl", [{"question": f"How many people does the {name} class carry?", "documents": documents}])
    record = json.loads(command("compress", "boats.jsonl", "--words", 6, "--format", "json")[1])
    assert record["text"] == f"{name} class:\nIt carries {80 if name == 'Tern' else 95} people."


def test_a_files_name_and_its_front_matter_are_titles():
    named = Document.from_text("The hull is steel. It carries 80 people.", "fleet/tern.txt")
    titled = Document.from_text("---\ntitle: Skua\n---\nThe hull is wood. It carries 95 people.")
    assert (
        gist.select([named, titled], 5, question="How many people does Tern carry?").text
        == "tern.txt:\nIt carries 80 people."
    )
    assert (
        gist.select([named, titled], 5, question="How many people does Skua carry?").text
        == "Skua:\nIt carries 95 people."
    )


def test_a_sentence_that_is_too_long_gives_its_answering_part():
    text = (
        "Notes.\n\nThe night boat from the old quay takes the mail and the milk over the firth in about ninety minutes"
    )
    text += " on most nights of the winter from the first frost to the last week of the lambing season."
    assert "ninety minutes" in gist.compress(text, words=24, question="How long does the night boat take?")


@pytest.mark.parametrize("words", [7, 100])
def test_comments_and_front_matter_are_never_kept(words):
    text = "---\nstate: draft\n---\nWe sail in May. <!-- not agreed --> Fares stay low.\n\n<!-- ask\n\nfirst -->\n"
    assert gist.compress(text, words=words) == "We sail in May. Fares stay low."


def test_a_tag_that_is_never_closed_hides_nothing():
    text = "<style> tags are removed.\n\n# Notes\n\nA note may have 90 words. Nobody reads them on Sundays."
    assert gist.compress(text, words=9, question="How long may a note be?").endswith("A note may have 90 words.")


def test_a_records_own_key_is_not_replaced_silently(command):
    write_lines("in.jsonl", [{"text": "We sail.", "size": "XL"}])
    assert "replaces the record's own size" in command("compress", "in.jsonl", "--words", 2, "--format", "json")[2]


@pytest.mark.parametrize("header", ["08:0{0}:00 From {1} to Everyone:\n\t", "{1}   0:1{0}\n", "[08:0{0}] {1}: "])
def test_a_chat_export_keeps_each_speakers_words_apart(header):
    turns = [
        ("Ada", "The kiln is cool now."),
        ("Bo", "I will unload it. The vases cracked."),
        ("Ada", "That is a pity."),
        ("Bo", "We try again."),
    ]
    text = "".join(f"{header.format(number, name)}{words}\n" for number, (name, words) in enumerate(turns))
    opening = header.format(1, "Bo")
    assert Gist(Named(vases=99)).compress(text, words=len(opening.split()) + 3) == f"{opening}…The vases cracked."


LEASE = "The rent is due monthly. The landlord pays for repairs. The landlord also pays for repairs to the roof."


def test_a_threshold_combines_with_a_budget():
    likely = gist.compress(LEASE, threshold=0.3, question="Who pays for repairs?")
    assert gist.compress(LEASE, threshold=0.3, words=100, question="Who pays for repairs?") == likely == LEASE[25:]
    assert (
        gist.compress(LEASE, threshold=0.3, words=5, question="Who pays for repairs?")
        == "The landlord pays for repairs."
    )


def test_an_empty_result_says_why_and_at_least_overrides_it(command):
    selection = gist.select(LEASE, threshold=0.999, question="When is rent due?")
    assert (selection.text, selection.warnings[0][:36]) == ("", "Nothing seems to answer the question")
    assert gist.compress(LEASE, threshold=0.999, at_least=1, question="When is rent due?") == "The rent is due monthly."
    assert "at line 1, takes 9" in gist.select(records(5), words=3, question="ticket 0").warnings[0]
    with pytest.raises(ConfigurationError, match="Give threshold"):
        gist.select(LEASE, words=5, at_least=1)


def test_references_rank_last_but_are_found():
    referees = "\n\n".join(
        f"{post}, Sea Line, {year} to {year + 4}, extension {year - 1000}."
        for post, year in (("Purser", 2011), ("Bosun", 2015))
    )
    text = f"# Application\n\nI have sailed for twelve years.\n\n## References\n\n{referees}"
    assert "1015" in gist.compress(text, words=14, question="What is the bosun's extension?")
    assert "extension" not in gist.compress(text, words=14)

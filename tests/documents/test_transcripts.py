import json
from pathlib import Path

import pytest

from gistnlp.data.readers.dialogues import DialogueReader
from gistnlp.errors import DataError

TURNS = [["ann lee", "Is the café open at 9:30?"], ["bo", "Yes, see https://example.org & ask."]]
(_, FIRST), (_, SECOND) = TURNS
MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "Ann Lee", "content": [{"type": "text", "text": FIRST}, {"type": "image_url"}]},
    {"role": "Bo", "content": SECOND},
]
LAYOUTS = {
    "plain.txt": f"Ann Lee: {FIRST}\nBo:\nYes, see\nhttps://example.org & ask.\n",
    "timed.TXT": f"[10:02] Ann Lee: {FIRST}\nBo (10:03 PM): {SECOND}",
    "app.txt": f"12/31/26, 9:41 PM - Ann Lee: {FIRST}\n**Bo:** {SECOND}",
    "voices.vtt": "WEBVTT\n\nNOTE x\n\n00:01.000 --> 00:02.000\n"
    "<v Ann Lee>Is the <i>café</i>\nopen at 9:30?</v>\n"
    "<v.loud Bo>Yes, see https://example.org &amp; ask.\n",
    "names.srt": f"1\n00:00:01,000 --> 00:00:02,000\nANN LEE: {FIRST}\n\n"
    f"2\n00:00:02,000 --> 00:00:03,000\n- Bo: {SECOND}",
    "spaces.srt": f"1 \n00:00:01,000 --> 00:00:02,000 \nAnn Lee: {FIRST} \n \n"
    f"2\t\n00:00:02,000 --> 00:00:03,000 \nBo: {SECOND} \n",
    "turns.csv": f"Export\nConversation;Speaker;Text\n7;Ann Lee;{FIRST}\n;Bo;{SECOND}\n",
    "chat.json": json.dumps(MESSAGES, indent=1),
    "record.json": json.dumps({"messages": MESSAGES}, indent=1),
    "lines.txt": json.dumps({"messages": MESSAGES}),
    "dialogsum.jsonl": json.dumps({"dialogue": f"Ann Lee: {FIRST}\nBo:{SECOND}"}),
}


def read(name, text, encoding="utf-8", **settings):
    Path(name).write_bytes(text.encode(encoding))
    return list(DialogueReader(**settings)._read(Path(name)))


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")])
def test_every_layout_gives_the_same_turns(name, encoding, ending):
    assert [record["source"] for record in read(name, LAYOUTS[name].replace("\n", ending), encoding)] == [TURNS]


def test_a_tables_conversations_may_interleave():
    rows = "conversation,speaker,text,description\na,X,one,first\nb,X,two,\na,Y,three,first\nb,Y,four,second\n"
    found = [(one["id"], [text for _, text in one["source"]], one["references"]) for one in read("t.csv", rows)]
    assert found == [("a", ["one", "three"], ["first"]), ("b", ["two", "four"], ["second"])]


def test_dialogsums_summaries_or_topics_are_the_references():
    row = {"fname": "f", "dialogue": "#Person1#: Hi.", "summary1": "s1", "summary2": "s2", "topic": "t"}
    for key, references in (("descriptions", ["s1", "s2"]), ("topics", ["t"])):
        (record,) = read("d.jsonl", json.dumps(row), target_key=key)
        assert (record["id"], record["source"], record["references"]) == ("f", [["#person1#", "Hi."]], references)


def test_a_folder_is_predicted_and_scored_against_the_files_beside_it(trained, command, no_java):
    Path("calls").mkdir()
    for name in ("names.srt", "plain.txt"):
        Path("calls", name).write_text(LAYOUTS[name])
    assert "calls/names.srt, field 'descriptions': it is missing" in command("evaluate", trained, "calls")[2]
    first, second = map(json.loads, command("predict", trained, "calls")[1].splitlines())
    assert (first["id"], second["id"], first["description"]) == ("names.srt", "plain.txt", second["description"])
    for reference, score in (("zork", "0.0"), (first["description"], "100.0")):
        Path("calls/plain.descriptions").write_text(reference)
        assert f"rouge_l {score}" in " ".join(command("evaluate", trained, "calls/plain.txt")[1].split())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "Only prose, with nobody who speaks.", "no line starts with a speaker"),
        ("a.vtt", "hello", "not valid VTT"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nok\n\n00:02 --> 00:03\nlost", "1 of 2 cues are broken"),
        ("a.csv", "speaker,words\nA,hi\n", "line 2: the field 'text' is missing"),
        ("a.json", '[\n{"role": "user"}]', "message 1: the field 'content' is missing"),
        ("a.json", '{\n"messages": [', "not valid JSON"),
    ],
)
def test_wrong_files_are_explained(name, text, message):
    with pytest.raises(DataError, match=message):
        read(name, text)

"""Chat layouts. Each writer below puts turns into one program's layout, and the reader must give them back."""

import json
import re
import time
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gistnlp import registry
from gistnlp.documents.conversations import ChatLayout, Reading, Transcript, Turn
from gistnlp.documents.conversations.layout import best_reading
from gistnlp.documents.transcripts import read_conversations, turns_of
from gistnlp.errors import DataError

TALK = [
    ("Ines Oyelaran", "Is the tide out by 9:30?"),
    ("Kofi Lindqvist", "Not until noon, the table says."),
    ("Ines Oyelaran", "One more thing: bring the nets."),
    ("Kofi Lindqvist", "They are in the boat."),
]


def lines(form, opening=""):
    return lambda turns: (
        opening + "".join(form.format(name=name, text=text, n=n + 10) for n, (name, text) in enumerate(turns))
    )


def segments(turns):
    return [{"start": n, "end": n + 1, "text": f" {text}", "speaker": name} for n, (name, text) in enumerate(turns)]


def slack(turns):
    return [
        {
            "type": "message",
            "ts": f"17000000{n + 10}.0",
            "user": name[::-1],
            "user_profile": {"real_name": name},
            "text": text,
        }
        for n, (name, text) in enumerate(turns)
    ]


WRITERS = {
    "plain.txt": lines("{name}: {text}\n"),
    "bold.md": lines("**{name}:** {text}\n\n"),
    "colours.log": lines("\x1b[1;32m{name}\x1b[0m: {text}\n"),
    "timed.txt": lines("[08:{n}] {name}: {text}\n"),
    "time_after.txt": lines("{name} (00:{n}):\n{text}\n\n"),
    "android.txt": lines("14/02/2025, 08:{n} - {name}: {text}\n"),
    "android_us.txt": lines("2/14/25, 8:{n}\u202fAM - {name}: {text}\n"),
    "android_spanish.txt": lines("14/2/25 8:{n}\xa0a.\xa0m. - {name}: {text}\n"),
    "android_finnish.txt": lines("14.2.2025 8.{n} - {name}: {text}\n"),
    "ios.txt": lines("\u200e[2025-02-14, 8:{n}:05 a.m.] \u202a{name}\u202c: {text}\r\n"),
    "ios_chinese.txt": lines("[2025/2/14 上午8:{n}:05] {name}: {text}\n"),
    "zoom.txt": lines("08:{n}:05 From  {name}  to  Everyone:\r\n\t{text}\r\n"),
    "zoom_direct.txt": lines("2025-02-14 08:{n}:05 From {name} To Ana Reyes(Direct Message):\n\t{text}\n\n"),
    "zoom_pasted.txt": lines("08:{n}:05\xa0From\xa0{name}\xa0to\xa0Everyone: {text}\n"),
    "zoom_old.txt": lines("08:{n}:05\t From  {name} : {text}\n"),
    "zoom_cloud.txt": lines("00:{n}:05\t{name}:\t{text}\n"),
    "zoom_captions.txt": lines("[{name}] 08:{n}:05\n{text}\n\n"),
    "teams.txt": lines("{name}   0:{n}\n{text}\n\n"),
    "teams_one_space.txt": lines("{name} 0:{n}\n{text}\n"),
    "teams_chat.txt": lines("[8:{n} AM] {name}\n{text}\n"),
    "whisper.txt": lines("[00:{n}.000 --> 00:{n}.900]  [{name}]: {text}\n"),
    "whisperx.txt": lines("[{name}]: {text}\n"),
    "voices.vtt": lines("00:{n}.000 --> 00:{n}.900\n<v {name}>{text}</v>\n\n", "WEBVTT\n\n"),
    "blank_in_cue.vtt": lines("{n}\n00:{n}.000 --> 00:{n}.900\n\n{name}:\n \n{text}\n\n", "WEBVTT\n\n"),
    "unnumbered.srt": lines("00:00:{n},000 --> 00:00:{n},900\n{name}: {text}\n\n"),
    "empty_cues.srt": lines(
        "1\n00:00:{n},000 --> 00:00:{n},100\n\n2\n00:00:{n},100 --> 00:00:{n},900\n[{name}]: {text}\n\n"
    ),
    "whisperx.json": lambda turns: json.dumps({"segments": segments(turns), "language": "en"}),
    "segments.json": lambda turns: json.dumps(segments(turns), indent=1),
    "slack.json": lambda turns: json.dumps(slack(turns)),
    "slack_history.json": lambda turns: json.dumps({"ok": True, "messages": slack(turns)[::-1]}, indent=1),
    "table.csv": lines('a,"{name}","{text}",{n}\n', "Chat-ID,Sender Name,Message,Duration\n,,,(s)\n"),
}


def conversations(name, text=None):
    if text is not None:
        Path(name).write_bytes(text.encode())
    rows = read_conversations(Path(name), "descriptions")
    return {row.get("id"): [(turn["speaker"], turn["text"]) for turn in turns_of(row)] for row in rows}


def read(name, text):
    (turns,) = conversations(name, text).values()
    return turns


NAMES = st.sampled_from(
    ["Ines", "Dr. O'Neil", "Speaker 2", "José 🌊", "Lindqvist, Kofi", "+1 555 0100", "agent_7", "Ana (she/her)", "李明"]
)
TEXTS = st.lists(
    st.sampled_from(["so", "nets", "at 9:30", "see:", "https://example.org", "é", "12", "?", "to", "-"]), max_size=5
)
TURNS = st.lists(st.tuples(NAMES, TEXTS.map(" ".join)), min_size=2, max_size=6)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=15)
@given(turns=TURNS)
def test_turns_that_are_written_out_are_read_back(name, turns):
    assert read(name, WRITERS[name](TALK)) == TALK
    turns = [(speaker, f"Well, item {n} is {text}".strip()) for n, (speaker, text) in enumerate(turns)]
    assert read(name, WRITERS[name](turns)) == turns


STRAYS = [
    "",
    "  ",
    "{}",
    "Note: {}",
    "Agenda ({}):",
    "not quite: {}",
    "[08:15] {} joined the chat",
    "{} 10:30",
    "\t{}",
    "1/2/25, 8:01 - {}",
]


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith((".json", ".csv"))])
@settings(max_examples=15)
@given(strays=st.lists(st.tuples(st.integers(0, 20), st.sampled_from(STRAYS)), max_size=5))
def test_every_word_is_in_one_turn_or_in_a_line_that_is_reported(name, strays):
    source = WRITERS[name]([(speaker, f"Say w{n}x now.") for n, (speaker, _) in enumerate(TALK)]).split("\n")
    for number, (place, stray) in enumerate(strays, start=len(TALK)):
        source.insert(place, stray.format(f"and w{number}x"))
    text = "\n".join(source)
    reading = best_reading(Transcript(name, text))
    found = [f"{turn.speaker} {turn.text}" for turn in reading.report(name)] + [line for _, line in reading.left_out]
    assert Counter(re.findall(r"w\d+x", " ".join(found))) == Counter(re.findall(r"w\d+x", text))


@pytest.mark.parametrize(
    ("text", "turns", "warning"),
    [
        (
            "[08:01] Ines: Hello\n[08:02] Kofi joined the chat\n[08:03] Kofi: I left the meeting\nearly: sorry",
            [("Ines", "Hello"), ("Kofi", "I left the meeting early: sorry")],
            "1 line is not speech, and left out. The first is line 2: '[08:02] Kofi joined the chat'",
        ),
        (
            "Harbour call\nDate: 14 February\nInes: Hello\nKofi has left the chat.\nKofi: Back\nand then she left",
            [(None, "Harbour call Date: 14 February"), ("Ines", "Hello"), ("Kofi", "Back and then she left")],
            "1 line is not speech, and left out. The first is line 4",
        ),
        (
            '1/2/25, 8:00 - Ines changed the subject from "Nets: old" to "Nets"\n1/2/25, 8:01 - Ines: Minutes\n'
            "Ana Reyes: absent\nOle Berg: late\nMia Roos: here\n1/2/25, 8:02 - Kofi: <Media omitted>\nThe new net",
            [("Ines", "Minutes Ana Reyes: absent Ole Berg: late Mia Roos: here"), ("Kofi", "The new net")],
            "2 lines are not speech",
        ),
        (
            "[1.2.25, 08:00:00] Hafen: \u200eNachrichten sind verschlüsselt.\n[1.2.25, 08:01:00] ~\u202fInes: Hallo",
            [("Ines", "Hallo")],
            "The first is line 1",
        ),
        (
            '08:00:01 From Minh To To Everyone:\n\tReplying to "Is the tide..."\n\t\n\tStatus: out\n'
            '08:00:09 From Ines to Everyone:\n\tReacted to "Status: out" with 👍',
            [("Minh To", "Status: out")],
            "3 lines are not speech",
        ),
        (
            "Harbour call\n\nInes started transcription\n\nInes   0:03\nMonday 10:30\n\nKofi   0:09\nFine: yes\n"
            "Ines stopped transcription",
            [(None, "Harbour call"), ("Ines", "Monday 10:30"), ("Kofi", "Fine: yes")],
            "2 lines are not speech",
        ),
    ],
    ids=["timed", "untimed", "android", "ios", "zoom", "teams"],
)
def test_notices_are_left_out_and_counted(text, turns, warning, caplog):
    assert read("chat.txt", text) == turns
    assert warning in caplog.text


@pytest.mark.parametrize("name", ["plain.txt", "timed.txt", "android.txt", "zoom.txt", "teams.txt", "whisperx.txt"])
def test_unlabelled_first_lines_are_a_turn(name, caplog):
    assert read(name, "---\nTwo zebras\nin a field\n" + WRITERS[name](TALK)) == [(None, "Two zebras in a field"), *TALK]
    assert not caplog.text


def test_a_recordings_times_do_not_end_a_turn():
    text = "[00:01] Ines: The tide\n[00:04] Is out\n[00:06] Kofi: Good"
    assert read("a.txt", text) == [("Ines", "The tide Is out"), ("Kofi", "Good")]


def test_half_a_sentence_is_no_speaker():
    unnamed = WRITERS["unnumbered.srt"](TALK).replace("Ines Oyelaran: ", "").replace("Kofi Lindqvist: ", "")
    assert read("a.srt", unnamed) == [(None, text) for _, text in TALK]
    assert read("a.txt", "Ines: I know\nwhat he said was: no\nKofi: Yes")[0] == ("Ines", "I know what he said was: no")


def test_rolling_captions_are_read_once():
    cues = ["is the<00:00:10.500><c> tide</c>", "is the tide\n ", "is the tide\nout by nine", "out by nine\nor not"]
    text = "".join(f"00:1{n}.000 --> 00:1{n + 1}.000 align:start\n{cue}\n\n" for n, cue in enumerate(cues))
    assert [text for _, text in read("a.vtt", f"WEBVTT\nKind: captions\n\n{text}")] == [
        "is the tide",
        "out by nine",
        "or not",
    ]


@pytest.mark.parametrize(
    "value",
    [
        {"text": "One. Two.", "segments": [{"id": 0, "start": 0, "text": " One."}, {"start": 1, "text": " Two."}]},
        {"text": "One. Two.", "chunks": [{"timestamp": [0, 1], "text": "One."}, {"timestamp": [1, 2], "text": "Two."}]},
        {"transcription": [{"timestamps": {}, "text": text} for text in ("One.", "", "Two.")]},
    ],
)
def test_whispers_json_without_speakers(value):
    assert conversations("a.json", json.dumps(value)) == {"a.json": [(None, "One."), (None, "Two.")]}


def test_slacks_markup_and_events(caplog):
    messages = [
        {"type": "message", "subtype": "channel_join", "ts": "1.0", "user": "U2", "text": "<@U2> has joined"},
        {"type": "message", "ts": "2.0", "user": "U1", "text": "<@U2> see <https://example.org|this> &amp; <#C1|nets>"},
        {"type": "message", "ts": "3.0", "user": "U2", "text": "Done", "user_profile": {"real_name": "Kofi"}},
        {
            "type": "message",
            "subtype": "bot_message",
            "ts": "4.0",
            "username": "tides",
            "attachments": [{"text": "Low"}],
        },
    ]
    assert read("a.json", json.dumps(messages)) == [
        ("U1", "@Kofi see this & #nets"),
        ("Kofi", "Done"),
        ("tides", "Low"),
    ]
    assert "The first is message 1: '@Kofi has joined'" in caplog.text


def test_a_call_of_a_tool_is_no_turn():
    messages = [{"role": "assistant", "tool_calls": [{}]}, {"role": "tool"}, {"role": "assistant", "content": "Low."}]
    assert read("a.jsonl", json.dumps({"messages": messages, "chunks": []})) == [("assistant", "Low.")]


@pytest.mark.parametrize("column", ["Conversation ID", "conversationId", "thread_id", "Session-No.", "Call ID"])
def test_the_conversations_column_in_any_spelling(column):
    text = f"{column},Speaker,Text\na,Ines,One\nb,Kofi,Two\n"
    assert conversations("a.csv", text) == {"a": [("Ines", "One")], "b": [("Kofi", "Two")]}


def test_rows_without_text_make_no_conversation(caplog):
    text = "chat_id,speaker,text,length\n-,,,s\na,\x1b[32mInes\x1b[0m,One,4\nTotal,,,4\n"
    assert conversations("a.csv", text) == {"a": [("Ines", "One")]}
    assert "2 lines are without text, and left out. The first is line 2" in caplog.text


def test_a_column_that_may_tell_conversations_apart_is_named(caplog):
    assert len(read("a.csv", "Visit,Speaker,Text\na,Ines,One\na,Kofi,Two\nb,Ines,Three\n")) == 3
    assert "read as one conversation. If 'Visit' is that column" in caplog.text


def test_every_file_of_a_folder_gets_a_row_or_a_message(caplog):
    Path("calls").mkdir()
    files = {"a.txt": "Ines: Hi", "a.descriptions": "hi", "b.txt": "", "c.vtt": "WEBVTT", "d.jsonl": "", "e.docx": ""}
    for name, text in files.items():
        Path("calls", name).write_text(text)
    assert conversations("calls") == {"a.txt": [("Ines", "Hi")], "b.txt": [], "c.vtt": []}
    for message in ("1 skipped: e.docx", "b.txt has no words", "d.jsonl has no"):
        assert message in caplog.text


def test_a_layout_of_ones_own_as_the_manual_shows(monkeypatch):
    monkeypatch.setitem(registry._REGISTRIES, ChatLayout, dict(ChatLayout._registry()))
    text = "Log\nInes | Status: out\nby nine\nKofi | Good"
    assert read("a.txt", text)[0][0] != "Ines"
    manual = (Path(__file__).parents[2] / "docs/reference/conversations.md").read_text()
    exec(re.search(r"```py\n(.*?)```", manual, re.DOTALL)[1], {"__name__": "plugin"})
    assert read("a.txt", text) == [(None, "Log"), ("Ines", "Status: out by nine"), ("Kofi", "Good")]


def test_lines_are_shared_out_by_their_indices():
    reading = Reading.from_lines(["title", "A", "one", "notice", "two"], {1: Turn("A", "zero")}, {3})
    assert (reading.turns, reading.left_out) == (
        [Turn(None, "title"), Turn("A", "zero one two")],
        [("line 4", "notice")],
    )


def test_a_document_is_named_by_its_format():
    with pytest.raises(DataError, match=r"call\.txt is a PDF file"):
        read("call.txt", "%PDF-1.7\n1 0 obj\nendobj")


def test_long_lines_take_linear_time():
    runs = [run * 100_000 + "." for run in (" ", "*", "1:", "a ", "a", "(", "1")]
    started = time.process_time()
    assert len(read("a.txt", "\n".join(["A: hi", *runs]))) == 1
    assert time.process_time() - started < 2

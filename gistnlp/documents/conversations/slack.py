"""Slack's exported messages."""

import html
import re

from gistnlp.documents.conversations.layout import ChatLayout, Transcript
from gistnlp.documents.conversations.turns import Reading, Turn
from gistnlp.files import Row
from gistnlp.patterns import deferred

_SPOKEN_SUBTYPES = (None, "bot_message", "me_message", "thread_broadcast", "file_share", "file_comment")
_MARKUP = deferred(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")


@ChatLayout.register("slack")
class Slack(ChatLayout):
    """A day's file of a Slack export, or the reply of `conversations.history`, which has the newest message first."""

    def read(self, transcript: Transcript) -> Reading:
        value = transcript.json.get("messages") if isinstance(transcript.json, dict) else transcript.json
        value = value if isinstance(value, list) else []
        first = value[0] if value else None
        if not (isinstance(first, dict) and "ts" in first and "role" not in first and first.keys() & {"type", "user"}):
            return Reading()
        messages = {number: Row(one, f"{transcript.name}, message {number}") for number, one in enumerate(value, 1)}
        names = {str(one.get("user")): name for one in messages.values() if one.get("user") and (name := _name(one))}
        reading = Reading(recognised=len(messages))
        for number, message in sorted(messages.items(), key=lambda pair: str(pair[1].get("ts"))):
            text = html.unescape(_MARKUP.sub(lambda markup: _shown(markup, names), _text(message)))
            user = str(message.get("user") or message.get("bot_id") or "")
            if message.get("subtype") in _SPOKEN_SUBTYPES:
                reading.turns.append(Turn(names.get(user) or _name(message) or user, text))
            elif text.strip():
                reading.left_out.append((f"message {number}", text))
        return reading


def _name(message: Row) -> str | None:
    profile = message.get("user_profile") or message.get("bot_profile")
    names = [profile.get(key) for key in ("real_name", "display_name", "name")] if isinstance(profile, dict) else []
    return next((name for name in [*names, message.get("username")] if isinstance(name, str) and name), None)


def _text(message: Row) -> str:
    """A message's text. A bot's may be only in its attachments."""
    if message.get("text"):
        return message.text("text")
    attachments = message.get("attachments") if isinstance(message.get("attachments"), list) else []
    return " ".join(str(one.get("text") or one.get("fallback") or "") for one in attachments if isinstance(one, dict))


def _shown(markup: re.Match[str], names: dict[str, str]) -> str:
    """A mention, a channel or a link, as Slack shows it."""
    kind, target, label = markup.groups()
    return kind.replace("!", "@") + (label or names.get(target, target)).removeprefix("@")

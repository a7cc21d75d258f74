"""Seeded texts of each format. Each line, value and sentence is unlike any other, so a result can be traced back."""

import csv
import io
import json
import random

WORDS = ["kiln", "glaze", "clay", "oven", "shelf", "bowl", "vase", "tile", "brush", "wheel", "slip", "cone"]


def phrase(choice, count):
    return f"{' '.join(choice.choices(WORDS, k=count))} n{choice.getrandbits(40)}"


def sentences(choice, count):
    odd = ["", "", "", ' "so"', " café", " 窯は熱い。", " a\\b", " 😀", ", and more of it"]
    return "".join(
        f"{phrase(choice, choice.randint(2, 9)).capitalize()}{choice.choice(odd)}.{choice.choice([' ', ' ', chr(10)])}"
        for _ in range(count)
    ).strip()


def log(choice):
    lines = []
    for second in range(25):
        level = choice.choice(["INFO", "INFO", "WARN", "\x1b[31mERROR\x1b[0m"])
        lines.append(f"2025-01-02 10:00:{second:02} {level} {phrase(choice, 3)}. Then {phrase(choice, 1)}")
        if choice.random() < 0.2:
            lines += [f"\tat kiln.Oven.fire(Oven.java:{second}{line})" for line in range(choice.randint(1, 8))]
        if choice.random() < 0.1:
            lines.append("")
    return "\n".join(lines) + "\n"


def columns(choice):
    rows = (f"pod-{number:<9}{choice.choice(WORDS):<10}{choice.randint(0, 9)}d\n" for number in range(20))
    return f"NAME         STATUS    AGE\n{''.join(rows)}"


def code(choice):
    def function(margin):
        body = [f"def f{choice.getrandbits(30)}(x):", f"    if x > {choice.getrandbits(30)}:"]
        body += [f"        y = g('{phrase(choice, 2)}')" for _ in range(choice.randint(1, 5))]
        return "".join(f"{margin}{line}\n" for line in [*body, f"    return {choice.getrandbits(30)}"])

    return "\n".join(["import os\n", function(""), "class Kiln:", *(function("    ") for _ in range(3)), function("")])


def yaml(choice):
    def entry(number):
        return f"  - name: job{number}\n    run{number}:\n      a{number}: {phrase(choice, 2)}\n      b{number}: 1\n"

    return f"# Settings\nversion: 3\njobs:\n{''.join(map(entry, range(6)))}owner: {phrase(choice, 1)}\n"


def diff(choice):
    parts = []
    for name in choice.sample(WORDS, 3):
        parts.append(f"diff --git a/{name}.txt b/{name}.txt\n--- a/{name}.txt\n+++ b/{name}.txt\n")
        for hunk in range(choice.randint(1, 2)):
            keys = [f"key{choice.getrandbits(30)}" for _ in range(choice.randint(1, 3))]
            parts.append(f"@@ -{hunk}{choice.getrandbits(20)},5 +1,5 @@\n {phrase(choice, 3)}\n")
            parts += [*(f"-{key} = old\n" for key in keys), *(f"+{key} = new\n" for key in keys)]
            parts.append(f" {phrase(choice, 2)}\n")
    return "".join(parts)


def table(choice):
    out = io.StringIO()
    rows = [[number, phrase(choice, 2) + choice.choice(["", ", x", "\ny", ' "z"']), number * 3] for number in range(20)]
    csv.writer(out, delimiter=choice.choice(",;\t"), lineterminator="\n").writerows([["id", "item", "price"], *rows])
    return out.getvalue()


def _dumped(value, choice):
    layout = choice.choice([{"indent": 2}, {"separators": (",", ":")}, {}])
    return json.dumps(value, ensure_ascii=choice.random() < 0.5, **layout)


def tree(choice):
    def value(depth):
        kind = choice.choice(["number", "text", "long", "empty", *["list", "object"] * (3 - depth)])
        if kind == "list":
            return [value(depth + 1) for _ in range(choice.randint(1, 4))]
        if kind == "object":
            return {key: value(depth + 1) for key in choice.sample(["id", "name", *WORDS], choice.randint(1, 4))}
        if kind == "empty":
            return choice.choice([[], {}, None, ""])
        return choice.getrandbits(30) if kind == "number" else sentences(choice, 1 if kind == "text" else 7)

    return _dumped(choice.choice([[value(0), value(0), value(0)], {"a": value(0), "b": value(0)}]), choice)


def chat(choice):
    messages = []
    for number in range(5):
        text, role = sentences(choice, choice.randint(1, 4)), ["user", "assistant"][number % 2]
        parts = [
            {"type": "text", "text": text},
            {"type": "image", "url": "a.png"},
            {"type": "text", "text": phrase(choice, 4)},
        ]
        messages.append(
            choice.choice(
                [{"role": role, "content": text}, {"content": text, "role": role}, {"role": role, "content": parts}]
            )
        )
        if choice.random() < 0.4:
            call = {"id": f"call{number}", "function": {"name": "look", "arguments": '{"at": 1}'}}
            messages.append(
                {"role": "assistant", "content": choice.choice([None, phrase(choice, 3)]), "tool_calls": [call]}
            )
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": sentences(choice, 3)})
    messages = [message | {"n": number} for number, message in enumerate(messages)]
    return _dumped(choice.choice([messages, {"model": "m", "messages": messages}]), choice)


def mail(choice):
    quoted = "".join(f"> {phrase(choice, 5)}.\n" for _ in range(3))
    headers = "From: a@example.test\nTo: b@example.test\nSubject: Kiln\nX-Mailer: M\n"
    return f"{headers}\n{sentences(choice, 4)}\n\nOn Monday, b wrote:\n{quoted}"


def markdown(choice):
    listing = "".join(f"step({choice.getrandbits(30)})\n" for _ in range(20))
    rows = "".join(f"| {phrase(choice, 1)} | {number} |\n" for number in range(4))
    return (
        f"# Top\n\n{sentences(choice, 2)}\n\n## One\n\n{sentences(choice, 3)}\n\n"
        f"### Deep\n\nRun this:\n\n```\n{listing}```\n\n"
        f"## Two\n\n| Item | Count |\n| --- | --- |\n{rows}\n### Deeper\n\n{sentences(choice, 2)}\n"
    )


MAKERS = {maker.__name__: maker for maker in (log, columns, code, yaml, diff, table, tree, chat, mail, markdown)}


def sample(name, seed):
    return MAKERS[name](random.Random(seed))

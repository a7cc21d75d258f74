"""METEOR 1.5 (Denkowski and Lavie 2014), from pycocoevalcap's copy of it. Its own wrapper hangs if Java fails."""

import gzip
import importlib
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

_JAVA_OPTIONS = [
    "-Xmx1G",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Dfile.encoding=UTF-8",
]
_LONGEST_PARAPHRASE = 7
_BLOCK_BYTES = 1 << 18


def meteor(java: str, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """The score of a corpus. No text may hold a line break."""
    home = Path(next(iter(importlib.import_module("pycocoevalcap.meteor").__path__)))
    # Each output needs the same number of references. The best one counts, so repeats change nothing.
    count = max(map(len, references))
    repeated = [texts[index % len(texts)] for texts in references for index in range(count)]
    lines = ["".join(f"{text}\n" for text in texts) for texts in (outputs, repeated)]

    def run(*arguments: object, given: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [java, *_JAVA_OPTIONS, "-cp", str(home / "meteor-1.5.jar"), *map(str, arguments)],
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300 + len(repeated) / 20,
            check=False,
        )

    result = run("edu.cmu.meteor.util.Normalizer", "en", "true", given="".join(lines))
    if not result.returncode:
        with tempfile.TemporaryDirectory() as folder:
            *files, table = (Path(folder, name) for name in ("outputs", "references", "paraphrases.gz"))
            for file, text in zip(files, lines, strict=True):
                file.write_text(text, encoding="utf-8")
            entries = _usable_paraphrases(home / "data" / "paraphrase-en.gz", result.stdout.lower())
            table.write_bytes(gzip.compress(b"".join(entries), 1))
            result = run("Meteor", *files, "-l", "en", "-norm", "-r", count, "-a", table)
        if score := re.search(r"^Final score:\s+(\d\S*)", result.stdout, re.MULTILINE):
            return float(score[1])
    raise subprocess.SubprocessError(f"Java gave no score ({result.stderr.strip().partition(chr(10))[0]}).")


def _usable_paraphrases(table: Path, texts: str) -> Iterator[bytes]:
    """The entries whose two phrases are both in the texts. Java takes over ten seconds to load all five million.

    An entry is three lines: a probability and the two phrases.
    """
    phrases = {
        b" ".join(words[start : start + size])
        for words in map(bytes.split, set(texts.encode().splitlines()))
        for size in range(1, _LONGEST_PARAPHRASE + 1)
        for start in range(len(words) - size + 1)
    }
    rest = b""
    with gzip.open(table) as file:
        while block := file.read(_BLOCK_BYTES):
            lines = (rest + block).split(b"\n")
            whole = (len(lines) - 1) // 3 * 3
            rest = b"\n".join(lines[whole:])
            for start in compress(range(0, whole, 3), map(phrases.__contains__, lines[1::3])):
                if lines[start + 2] in phrases:
                    yield b"\n".join([*lines[start : start + 3], b""])

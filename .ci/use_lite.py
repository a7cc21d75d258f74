"""Uses gistnlp-lite as its users do. check-lite runs this in an environment that has nothing else."""

import gzip
import importlib.util
import json
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

from gistnlp import Gist

GISTNLP = Path(sys.executable).with_name("gistnlp")
PAGE = "sample:texts/ferry.txt"
TEXT = "The council voted to replace its diesel ferries. Nobody objected."


def output_of(*arguments: str, status: int = 0) -> str:
    result = subprocess.run([GISTNLP, *arguments], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == status, (arguments, result.stderr)
    return result.stderr if status else result.stdout


def plain() -> None:
    assert Gist.load().compress(TEXT, words=8) == "The council voted to replace its diesel ferries."
    assert "<mark" in output_of("highlight", PAGE, "--format", "html")
    assert 0 < len(output_of("compress", PAGE, "--words", "40", "--question", "What will it cost?").split()) <= 40
    assert "electric ferries" in output_of("keywords", PAGE)
    Path("notes.txt").write_text(TEXT)
    assert "diesel" in output_of("search", "Who voted?", "notes.txt")

    Path("model.tar.gz").write_bytes(gzip.compress(b""))
    for line in [
        *("train dial2desc", "evaluate model.tar.gz notes.txt", "predict model.tar.gz notes.txt", "report ."),
        *(
            "ask model.tar.gz notes.txt Who?",
            "prepare squad out --from .",
            "export model.tar.gz out.onnx",
            "components",
        ),
        *("distill summary_overlap notes.txt --output-file out", "ratings score notes.txt --key notes.txt"),
        *("keywords notes.txt --model model.tar.gz", "keywords model.tar.gz!notes.txt"),
    ]:
        message = output_of(*line.split(), status=2)
        assert "needs the full package, gistnlp," in message, (line, message)
    assert "extra `serve`" in output_of("serve", status=2)


def extras() -> None:
    sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "documents"))
    from files import docx, pdf, run

    Path("notes.pdf").write_bytes(pdf([[(700, 10, TEXT)]]))
    Path("notes.docx").write_bytes(docx(f"<w:p>{run(TEXT)}</w:p>"))
    for name in ("notes.pdf", "notes.docx"):
        assert "diesel ferries" in output_of("keywords", name)

    with subprocess.Popen([GISTNLP, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(match[0] for line in server.stderr if (match := re.search(r"http://\S+", line)))
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            assert b"<textarea" in fetch(address).read()
            body = json.dumps({"text": TEXT, "words": 8}).encode()
            request = urllib.request.Request(f"{address}compress", body, {"Content-Type": "application/json"})
            assert json.load(fetch(request))["text"].endswith("ferries.")
        finally:
            server.terminate()


assert not any(map(importlib.util.find_spec, ["torch", "spacy"]))
{"plain": plain, "extras": extras}[sys.argv[1]]()
print(f"gistnlp-lite works: {sys.argv[1]}")

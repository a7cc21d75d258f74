"""The options of `gistnlp highlight`, `compress` and `keywords`."""

import argparse

from gistnlp.commands.options import Commands, add_command, add_device, positive


def add_to(commands: Commands) -> None:
    highlight = _add(commands, "highlight", "shade the words of a text by importance", "html")
    highlight.add_argument("--question", metavar="Q", help="shade what answers this")
    highlight.add_argument("--color", choices=["auto", "always", "never"], default="auto", help="shade even when piped")

    compress = _add(commands, "compress", "shorten a text to its most important part")
    compress.add_argument("--question", metavar="Q", help="keep what answers this; a record may bring its own")
    budget = compress.add_mutually_exclusive_group(required=True)
    budget.add_argument("--words", type=int, metavar="N", help="keep at most this many words")
    budget.add_argument("--tokens", type=int, metavar="N", help="keep at most this many tokens")
    budget.add_argument("--ratio", type=float, metavar="R", help="keep at most this share of the words, from 0 to 1")
    threshold = "keep what is at least this likely to answer the question, from 0 to 1"
    budget.add_argument("--threshold", type=float, metavar="T", help=threshold)
    tokenizer = "what counts --tokens: a name on the Hugging Face hub, or a tokenizer.json (default: the detector's)"
    compress.add_argument("--tokenizer", metavar="NAME", help=tokenizer)
    compress.add_argument("--together", action="store_true", help="shorten all the documents to one budget")
    units = "what is kept whole (default: sentences, and clauses of one to fill a small budget)"
    compress.add_argument("--unit", choices=["auto", "sentence", "word"], default="auto", help=units)
    compress.add_argument("--keep", action="append", default=[], metavar="REGEX", help="always keep what this matches")
    compress.add_argument("--workers", type=positive, default=1, metavar="N", help="processes to use (default: 1)")

    keywords = _add(commands, "keywords", "list the key phrases of a text")
    keywords.add_argument("--top", type=positive, default=10, metavar="N", help="how many (default: 10)")


def _add(commands: Commands, name: str, summary: str, *formats: str) -> argparse.ArgumentParser:
    def run(arguments: argparse.Namespace) -> int:
        from gistnlp.commands.text.run import compress, highlight, keywords

        return {"compress": compress, "highlight": highlight, "keywords": keywords}[name](arguments)

    parser = add_command(commands, name, summary, run)
    files = "text, Markdown, HTML, PDF, DOCX, subtitles, .jsonl with `text`, or a folder (default: standard input)"
    parser.add_argument("files", nargs="*", metavar="PATH", help=files)
    parser.add_argument("--no-ignore", action="store_true", help="in folders, also read what .gitignore excludes")
    parser.add_argument("--jsonl", action="store_true", help="read JSON Lines, whatever the input is called")
    parser.add_argument("--format", choices=["text", "json", *formats], default="text", help="json: one line a result")
    parser.add_argument("--output-file", metavar="F", help="write here, not to standard output")
    parser.add_argument("--model", metavar="FILE", help="an exported detector or an archive, for the bundled one")
    add_device(parser)
    return parser

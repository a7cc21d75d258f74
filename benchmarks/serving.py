"""The server's words a second with 16 clients beside the library's, and its memory over many requests.

    python benchmarks/serving.py speed FILE [--texts 96]
    python benchmarks/serving.py memory FILE [--requests 10000]
    python benchmarks/serving.py upload DOCUMENT

FILE is JSON Lines of `question` and `documents: [{text}]`. The server is started here, on a free loopback port, with
its default settings. Speed is by processor time, and memory is read from /proc, so this needs Linux.
"""

import argparse
import contextlib
import http.client
import json
import logging
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from gistnlp import Gist
from gistnlp.files import read_json_lines
from gistnlp.language import first_words

CLIENTS, ROUNDS = 16, 7
PAGE_WORDS, SHORT_WORDS, TINY_WORDS = 500, 60, 30

Request = dict[str, Any]


@contextlib.contextmanager
def started(*options: str) -> Iterator[tuple[subprocess.Popen[str], int]]:
    """The process and port of a server."""
    command = [sys.executable, "-m", "gistnlp", "serve", "--port", "0", *options]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"GISTNLP_API_KEY": ""}
    ) as server:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            threading.Thread(target=server.stderr.read, daemon=True).start()
            yield server, port
        finally:
            server.terminate()


def served(port: int, requests: list[Request]) -> list[str]:
    """The shortened texts, fetched by clients that each keep one connection."""
    answers, waiting = [""] * len(requests), enumerate(requests)

    def client(_: int) -> None:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            for index, request in waiting:
                connection.request("POST", "/compress", json.dumps(request), {"Content-Type": "application/json"})
                answers[index] = json.loads(connection.getresponse().read())["text"]

    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(client, range(CLIENTS)))
    return answers


def cpu_seconds(process: int) -> float:
    """The processor time that a process has used, in all its threads."""
    return time.clock_gettime((~process << 3) | 2)  # Linux's clock id for another process.


def speed(name: str, process: int, port: int, requests: list[Request]) -> None:
    """The two take turns, after a round that warms both. The clients' own time is not counted."""
    gist, words, rates = Gist.load(), sum(len(request["text"].split()) for request in requests), []
    for _ in range(1 + ROUNDS):
        start = time.process_time()
        expected = [gist.compress(**request) for request in requests]
        library, start = time.process_time() - start, cpu_seconds(process)
        answers = served(port, requests)
        rates.append((words / library, words / (cpu_seconds(process) - start)))
    library, server = map(statistics.median, zip(*rates[1:], strict=True))
    same = sum(map(str.__eq__, answers, expected))
    print(f"| {name} | {library:,.0f} | {server:,.0f} | {server / library:.0%} | {same} of {len(requests)} |")


def memory(process: int, port: int, requests: list[Request], count: int) -> None:
    """No two requests are alike: each ends in a word of its own."""
    sizes = []
    for part in range(10):
        numbers = range(part * count // 10, (part + 1) * count // 10)
        batch = [requests[number % len(requests)] for number in numbers]
        served(port, [one | {"text": f"{one['text']} x{number}"} for number, one in zip(numbers, batch, strict=True)])
        sizes.append(int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1000)
    print(f"Resident MB after each {count // 10:,} requests: {' '.join(f'{size:.0f}' for size in sizes)}")


def upload(document: Path) -> None:
    """How a document that is slow to read delays small requests, and the server's exit."""
    small = [{"text": "Rent is due monthly. The landlord pays for repairs.", "words": 5}]
    with started() as (server, port), contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as slow:
        slow.request("POST", f"/read?name=a{document.suffix}", document.read_bytes())
        delays = []
        for _ in range(20):
            time.sleep(0.1)
            start = time.perf_counter()
            served(port, small)
            delays.append(time.perf_counter() - start)
        start = time.perf_counter()
        server.terminate()
        server.wait()
        print(f"The slowest of 20 small requests took {max(delays):.2f} s.")
        print(f"SIGTERM took {time.perf_counter() - start:.1f} s. The upload got status {slow.getresponse().status}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["speed", "memory", "upload"])
    parser.add_argument("source", type=Path, metavar="FILE")
    parser.add_argument("--texts", type=int, default=96, help="in each timed round")
    parser.add_argument("--requests", type=int, default=10_000, help="for memory; short, and half with a question")
    arguments = parser.parse_args()
    logging.getLogger("gistnlp").setLevel(logging.ERROR)
    if arguments.part == "upload":
        return upload(arguments.source)
    questions = {record["documents"][0]["text"]: record["question"] for record in read_json_lines(arguments.source)}

    def requests(words: int, with_question: bool) -> list[Request]:
        return [
            {"text": first_words(text, words), "ratio": 0.5, "question": question if with_question else None}
            for text, question in list(questions.items())[: arguments.texts]
        ]

    with started() as (process, port):
        if arguments.part == "memory":
            return memory(
                process.pid, port, requests(TINY_WORDS, False) + requests(TINY_WORDS, True), arguments.requests
            )
        print("| Requests | Library, words a second | Server | Share | Same answers |\n|-|-|-|-|-|")
        speed("A page", process.pid, port, requests(PAGE_WORDS, False))
        speed("A page and a question", process.pid, port, requests(PAGE_WORDS, True))
        speed(f"{SHORT_WORDS} words", process.pid, port, requests(SHORT_WORDS, False))
        speed(f"{SHORT_WORDS} words and a question", process.pid, port, requests(SHORT_WORDS, True))


if __name__ == "__main__":
    main()

"""`/v1/rerank` beside FlashRank's default model: the mean reciprocal rank of the first passage with evidence.

    python benchmarks/reranking.py FILE... [--questions N] [--model bundled:fast]

Each FILE is JSON Lines of `question`, `documents: [{title, text}]` and `spans: [[document, start, end]]`. The peer is
TinyBERT-L2 in int8 on ONNX Runtime, as FlashRank ships it, reading each title and passage whole. It runs in this
process, and the server on a loopback port. Times are of the processor, on one thread, and need Linux.
"""

import argparse
import contextlib
import http.client
import json
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from _evidence.systems import CrossEncoder
from _runs import paired_interval
from serving import cpu_seconds, started

from gistnlp.files import read_json_lines

PEER = "cross-encoder/ms-marco-TinyBERT-L2-v2"


def reciprocal_rank(order: list[int], spans: list[list[int]]) -> float:
    return 1 / (1 + min(order.index(document) for document, _, _ in spans))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--questions", type=int, help="a random sample of each file (default: all)")
    parser.add_argument("--model", help="the server's detector, in place of the default one")
    arguments = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    with tempfile.TemporaryDirectory() as folder:
        peer = CrossEncoder(PEER, Path(folder))
    print("| Set | Questions | Passages | Peer's MRR | gistnlp's | Gain (95% interval) | Peer's ms | gistnlp's |")
    print("| --- " * 8 + "|")
    serving = started(*(["--model", arguments.model] if arguments.model else []))
    with serving as (server, port), contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        for source in arguments.sources:
            records = [record for record in read_json_lines(source) if record["spans"]]
            records = random.Random(0).sample(records, min(arguments.questions or len(records), len(records)))
            theirs, ours, peer_seconds, start = [], [], 0.0, cpu_seconds(server.pid)
            connection.close()  # The server drops a connection that has been idle.
            for record in records:
                question, documents = record["question"], record["documents"]
                before = time.process_time()
                scores = peer(question, [f"{one['title']}\n{one['text']}" for one in documents])
                peer_seconds += time.process_time() - before
                theirs.append(reciprocal_rank((-scores).argsort(kind="stable").tolist(), record["spans"]))
                body = json.dumps({"query": question, "documents": documents})
                connection.request("POST", "/v1/rerank", body, {"Content-Type": "application/json"})
                results = json.load(connection.getresponse())["results"]
                ours.append(reciprocal_rank([one["index"] for one in results], record["spans"]))
            times = (1000 * seconds / len(records) for seconds in (peer_seconds, cpu_seconds(server.pid) - start))
            gain, low, high = (100 * value for value in paired_interval(ours, theirs))
            cells = [
                source.name.partition(".")[0],
                len(records),
                statistics.median(len(one["documents"]) for one in records),
            ]
            cells += [f"{100 * statistics.fmean(ranks):.1f}" for ranks in (theirs, ours)]
            cells += [f"{gain:+.1f} ({low:+.1f} to {high:+.1f})", *(f"{one:.0f}" for one in times)]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()

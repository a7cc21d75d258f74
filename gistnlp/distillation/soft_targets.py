"""From teachers and a file of records to a file of soft targets."""

import logging
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np

from gistnlp.archive import find_archive, load_archive
from gistnlp.config import parse
from gistnlp.data import Record, Tokenizer
from gistnlp.data.readers.salience import SOFT_TARGETS_VERSION
from gistnlp.distillation.classifiers import is_classifier, names_archive
from gistnlp.distillation.evidence import EvidenceTeacher, evidence_targets
from gistnlp.distillation.outputs import OUTPUTS, GeneratedTargets
from gistnlp.distillation.salience import Excerpt, Mean, SalienceSource, average, normalize
from gistnlp.distillation.writing import write_targets
from gistnlp.errors import ConfigurationError
from gistnlp.files import Row, read_json_lines, read_table
from gistnlp.paths import StrPath, fingerprint, resolve
from gistnlp.plugins import import_listed_plugins

logger = logging.getLogger(__name__)

Teacher = StrPath | Mapping[str, Any]

_SUMMARY_DEFAULTS = (4.0, "arithmetic", 400, None)
"""The temperature, mean, max_tokens and tokenizer that `distill` has by default."""


def distill(
    teachers: Sequence[Teacher],
    data: StrPath,
    output_file: StrPath,
    *,
    weights: Sequence[float] | None = None,
    temperature: float = 4.0,
    mean: Mean = "arithmetic",
    max_tokens: int = 400,
    tokenizer: str | Mapping[str, Any] | None = None,
    cuda_device: int | None = None,
    shard: tuple[int, int] = (1, 1),
) -> int:
    """Write soft targets for each record, and return how many there are. Run it again to resume.

    Summarizers and classifiers write `tokens` and `salience`, for a `gist_detector`. The teachers of questions
    (`marked_evidence`, `cross_encoder` and `extractive_qa`) write weighted `spans` and `answer_spans`, for an
    `evidence_detector`, and take no `mean`, `max_tokens` or `tokenizer`. `temperature` is only for summarizers.
    `outputs:ARCHIVE` writes each record with a generator's outputs as its targets, and takes none of the four.

    Args:
        teachers: Archives, names of registered sources, `hf:NAME`, `classifier:NAME`, `cross_encoder:NAME`,
            `extractive_qa:NAME`, `outputs:ARCHIVE`, or sources' settings.
        data: JSON Lines of `text` and `summary`, or of the `evidence` reader's questions. Texts may also come in a CSV
            or TSV file, and classifiers need no `summary`.
        output_file: Where the soft targets appear, once all are written.
        weights: How much each teacher counts. By default, all count the same.
        temperature: Softens attention.
        mean: How decoding steps, and then teachers, are averaged.
        max_tokens: How many of each text's first tokens get a weight.
        tokenizer: The student's tokenizer. By default, that of the `salience` reader.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
        shard: (I, N) writes every Nth record, starting with the Ith. Joined, the N files hold what one would.
    """
    weights = [1.0] * len(teachers) if weights is None else list(weights)
    if not teachers or len(weights) != len(teachers):
        raise ConfigurationError(f"Give one weight for each teacher: there are {len(weights)} for {len(teachers)}.")
    if not all(0 < number < math.inf for number in [*weights, temperature, max_tokens]) or mean not in get_args(Mean):
        raise ConfigurationError("Weights, temperature and max_tokens must be above 0; mean, arithmetic or geometric.")
    path, output, configs = resolve(data), Path(output_file).expanduser(), list(map(_source_config, teachers))
    for_questions = any(config["type"] in EvidenceTeacher.list_available() for config in configs)
    if for_questions:
        _check_for_questions(configs, (temperature, mean, max_tokens, tokenizer or None))
    kind = EvidenceTeacher if for_questions else SalienceSource
    numbered = [(number, config) for number, config in enumerate(configs, start=1) if config["type"] != OUTPUTS]
    plans: list[Any] = [parse(kind, config, f"teacher {number}") for number, config in numbered]
    inputs = [path, *map(find_archive, filter(None, map(_archive_of, configs)))]
    if not path.is_file() or (output.exists() and (not output.is_file() or any(map(output.samefile, inputs)))):
        raise ConfigurationError("The input and the output must be ordinary files, and the output no other file given.")
    notes: Counter[str] = Counter()

    def write(rows: Iterator[Row], settings: list[Any], records_of: Callable[[list[Row]], Iterator[Record]]) -> int:
        done = write_targets(path, rows, output, fingerprint([configs, *settings, shard], inputs), shard, records_of)
        noted = "".join(f"; {note} ({count:,})" for note, count in (+notes).items())
        logger.info("%s: %s records%s.", output, f"{done:,}", noted)
        return done

    if len(plans) < len(configs):
        is_plain = (temperature, mean, max_tokens, tokenizer or None) == _SUMMARY_DEFAULTS and len(set(weights)) == 1
        if plans or not (is_plain and all(map(_archive_of, configs))):
            raise ConfigurationError(f"{OUTPUTS}:ARCHIVE needs an archive, and takes no other teacher or setting.")
        generated = GeneratedTargets([config["path"] for config in configs], cuda_device, notes)
        return write(read_json_lines(path), [], generated)
    tokenizer = tokenizer or {"type": "words", "split_compounds": True}
    splitter = parse(Tokenizer, tokenizer, "tokenizer").construct()
    sources = [plan.construct(cuda_device=cuda_device) for plan in plans]
    made_at = {} if for_questions else _temperature_of(sources, temperature)
    text_keys = ["text", *([] if for_questions else [source.text_key for source in sources])]

    def read_rows() -> Iterator[Row]:
        is_table = not for_questions and {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes}
        return read_table(path, [*text_keys, "summary"]) if is_table else read_json_lines(path)

    def document_in(row: Row) -> Excerpt:
        if any(source.needs_summary for source in sources):
            row.require("summary", str | list, "text")
        key = next((key for key in reversed(text_keys) if row.get(key) is not None), text_keys[-1])
        return Excerpt(row.text(key), "\n".join(row.texts("summary")), splitter, max_tokens)

    def salience_records(rows: list[Row]) -> Iterator[Record]:
        documents = list(map(document_in, rows))
        targets = _targets(documents, sources, weights, temperature, mean)
        for row, document, salience in zip(rows, documents, targets, strict=True):
            rounded = [float(f"{value:.5g}") if value else 0 for value in salience.tolist()]
            notes.update({f"cut to {max_tokens} tokens": document.is_cut, "with no salient token": not any(rounded)})
            record = {"format_version": SOFT_TARGETS_VERSION, "tokens": document.tokens, "salience": rounded}
            yield row.identity() | record | made_at

    def evidence_records(rows: list[Row]) -> Iterator[Record]:
        for record in (evidence_targets(row, sources, weights) for row in rows):
            notes["with no evidence"] += not record["spans"]
            yield record

    for source in () if for_questions else sources:
        source.prepare(map(document_in, read_rows()))
    settings = [weights, temperature, mean, max_tokens, tokenizer]
    return write(read_rows(), settings, evidence_records if for_questions else salience_records)


def _temperature_of(sources: list[SalienceSource], temperature: float) -> dict[str, float]:
    """What each record says of the temperature at which a student must learn it."""
    softens = {source.softens for source in sources}
    if softens == {False} and temperature not in (1, _SUMMARY_DEFAULTS[0]):
        raise ConfigurationError("temperature softens a summarizer's attention, and no teacher here has any.")
    return {"temperature": temperature} if True in softens else {} if None in softens else {"temperature": 1.0}


def _check_for_questions(configs: list[dict[str, Any]], settings: tuple[Any, ...]) -> None:
    known = EvidenceTeacher.list_available()
    if not all(config["type"] in known for config in configs):
        raise ConfigurationError(
            f"Teachers of questions ({', '.join(known)}) cannot be mixed with summarizers or classifiers."
        )
    if settings != _SUMMARY_DEFAULTS:
        raise ConfigurationError(
            "temperature, mean, max_tokens and tokenizer are for summarizers. A teacher of questions has its "
            'temperature in its own settings: {"type": "cross_encoder", "temperature": 2}.'
        )


def _source_config(teacher: Teacher) -> dict[str, Any]:
    name = str(teacher.get("type")) if isinstance(teacher, Mapping) else os.fspath(teacher)
    kind, _, model_name = name.partition(":")
    known = ["hf", OUTPUTS, *EvidenceTeacher.list_available(), *SalienceSource.list_available()]
    if kind not in known and not names_archive(name):
        import_listed_plugins()
    if isinstance(teacher, Mapping):
        return {"type": None} | dict(teacher)
    if kind == OUTPUTS and name != OUTPUTS:
        return {"type": kind, "path": model_name}
    if name.startswith("hf:"):
        return {"type": "huggingface", "model_name": model_name}
    if kind in ["classifier", *EvidenceTeacher.list_available()]:
        return {"type": kind} | ({"model_name": model_name} if model_name else {})
    if name in SalienceSource.list_available():
        return {"type": name}
    if names_archive(name) and is_classifier(load_archive(name, cuda_device=-1)):
        return {"type": "classifier", "model_name": name}
    return {"type": "archive", "path": name}


def _archive_of(config: dict[str, Any]) -> str | None:
    if config["type"] == "classifier" and names_archive(config["model_name"]):
        return config["model_name"]
    return config.get("path") if config["type"] in ("archive", OUTPUTS) else None


def _targets(
    documents: list[Excerpt], sources: list[SalienceSource], weights: list[float], temperature: float, mean: Mean
) -> Iterator[np.ndarray]:
    """Each document's mixture of the sources that find something in it."""
    needs_summary = any(source.needs_summary for source in sources)
    usable = [one for one in documents if one.tokens and (one.summary.strip() or not needs_summary)]
    found = zip(*(source.salience(usable, temperature, mean) if usable else [] for source in sources), strict=True)
    opinions = dict(zip(usable, found, strict=True))
    for document in documents:
        voiced = [
            (normalize(one), weight)
            for one, weight in zip(opinions.get(document, ()), weights, strict=False)
            if one.any()
        ]
        if voiced:
            yield average(np.stack([one for one, _ in voiced]), mean, [weight for _, weight in voiced])
        else:
            yield np.zeros(len(document.tokens))

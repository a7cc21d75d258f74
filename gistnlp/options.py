"""The options of a cut. The command line, the server and the adapters derive theirs from `CutOptions`."""

import dataclasses
import math
import numbers
import re
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from gistnlp.errors import ConfigurationError, DataError
from gistnlp.paths import StrPath

MAX_QUESTION_WORDS = 200
MAX_QUESTION_CHARACTERS = 4000

Unit = Literal["auto", "sentence", "word"]
Pattern = str | re.Pattern[str]


def _option(meaning: str, metavar: str, plain: Any, default: Any = None) -> Any:
    """`plain` is the type of the value on a command line and in JSON."""
    return dataclasses.field(default=default, metadata={"meaning": meaning, "metavar": metavar, "plain": plain})


@dataclass(frozen=True)
class CutOptions:
    """The options of `Gist.select`. Give one of `words`, `tokens` and `ratio`, a `threshold`, or both."""

    question: str | None = _option("Keep what answers this, rather than what matters in general.", "Q", str)
    words: int | None = _option("A budget: the most words to keep, marks included.", "N", int)
    tokens: int | None = _option("A budget: the most tokens to keep, marks included.", "N", int)
    ratio: float | None = _option("A budget: the share of the words to keep, from 0 to 1.", "R", float)
    threshold: float | None = _option("Keep only what is at least this likely to be evidence, from 0 to 1.", "T", float)
    at_least: int | None = _option(
        "With a threshold, keep this many of the best units whatever their scores.", "N", int
    )
    tokenizer: StrPath | None = _option(
        "What counts tokens: a name on the Hugging Face hub, or a tokenizer.json.", "NAME", str
    )
    unit: Unit = _option(
        "What is kept whole. With auto, sentences, and clauses if the budget is small.", "", Unit, "auto"
    )
    keep: Pattern | Sequence[Pattern] = _option(
        "A regular expression whose matches are always kept.", "REGEX", list[str], ()
    )
    input_format: str | None = _option("The input's format, where its name and content do not settle it.", "NAME", str)
    language: str | None = _option("The input's language, in place of the one that is detected.", "CODE", str)

    def __post_init__(self) -> None:
        for name in ("words", "tokens", "ratio", "threshold", "at_least"):
            _check_number(name, getattr(self, name), is_share=name in ("ratio", "threshold"))
        budgets = [name for name in ("words", "tokens", "ratio") if getattr(self, name) is not None]
        if len(budgets) > 1 or (not budgets and self.threshold is None):
            found = " and ".join(budgets) or "none"
            raise ConfigurationError(
                f"Give a budget: one of words, tokens and ratio, or a threshold. You gave {found}."
            )
        if self.tokenizer is not None and self.tokens is None:
            raise ConfigurationError("tokenizer counts a budget of tokens, but there is none. Give tokens.")
        if self.at_least is not None and self.threshold is None:
            raise ConfigurationError("at_least makes an exception to a threshold, but there is none. Give threshold.")
        if self.unit not in get_args(Unit):
            raise ConfigurationError(f"unit is {self.unit!r}. Choose from: {', '.join(get_args(Unit))}.")
        object.__setattr__(self, "question", checked_question(self.question))
        self.patterns()

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """The options among some named values, such as a function's arguments."""
        return cls(**{name: values[name] for name in cls.__dataclass_fields__ if name in values})

    def patterns(self) -> list[re.Pattern[str]]:
        """`keep`, compiled."""
        listed = [self.keep] if isinstance(self.keep, str | re.Pattern) else self.keep
        try:
            return [re.compile(one) if isinstance(one, str) else one for one in listed]
        except re.error as error:
            raise ConfigurationError(f"keep: {error.pattern!r} is not a regular expression: {error}.") from error


def model_fields(*left_out: str) -> dict[str, Any]:
    """The options as the fields of a pydantic model, for `pydantic.create_model`."""
    from pydantic import Field

    fields = {}
    for option in dataclasses.fields(CutOptions):
        plain, default = option.metadata["plain"], [] if option.name == "keep" else option.default
        annotation = str | plain if option.name == "keep" else plain | None if default is None else plain
        fields[option.name] = (annotation, Field(default, description=option.metadata["meaning"]))
    return {name: field for name, field in fields.items() if name not in left_out}


def checked_question(question: object) -> str | None:
    """The question without its outer white space. An empty question is ignored."""
    if question is not None and not isinstance(question, str):
        raise DataError(f"The question must be text, not {reprlib.repr(question)}.")
    if question and len((question := question.strip()).split(None, MAX_QUESTION_WORDS)) > MAX_QUESTION_WORDS:
        raise DataError(
            f"The question has {len(question.split()):,} words, and the limit is {MAX_QUESTION_WORDS}. Give the "
            "question alone, without the rest of the prompt."
        )
    if question and len(question) > MAX_QUESTION_CHARACTERS:
        raise DataError(f"The question has {len(question):,} characters, and the limit is {MAX_QUESTION_CHARACTERS:,}.")
    return question or None


def clipped_question(query: str) -> tuple[str | None, list[str]]:
    """A retriever's query, which may be a whole prompt, within a question's limits, and a warning if it was cut."""
    words, half = query.split(), MAX_QUESTION_WORDS // 2
    if len(words) <= MAX_QUESTION_WORDS and len(query.strip()) <= MAX_QUESTION_CHARACTERS:
        return checked_question(query), []
    size, ending = MAX_QUESTION_CHARACTERS // 2 - 1, words[half:][-half:] or words[1 - half :]
    question = f"{' '.join(words[:half])[:size]} {' '.join(ending)[-size:]}"
    return question, ["The query is too long for the detector, so only its start and its end were read."]


def _check_number(name: str, value: Any, is_share: bool) -> None:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool) and 0 <= float(value) < math.inf
    if value is not None and not (is_number and (value <= 1 if is_share else value % 1 == 0)):
        wanted = "a number from 0 to 1" if is_share else "a whole number, 0 or more"
        raise ConfigurationError(f"{name} is {value!r}. It must be {wanted}.")

"""The bodies of requests. Their keys are the arguments of `Gist`'s methods, and none names anything to load."""

import difflib
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model, model_validator

from gistnlp.options import model_fields

_TEXT = "A text in any format that is not binary. A list of texts gets a list of replies."
_MAX_TEXTS = 1000
_SERVER_OPTIONS = ("model", "tokenizer")
_OPTIONS = model_fields()

Texts = Annotated[list[str], Field(max_length=_MAX_TEXTS)]


class Entry(BaseModel):
    """One of `documents`. The reply of `/read` is one too."""

    model_config = ConfigDict(extra="allow", strict=True)

    text: str | None = Field(None, description="Its content.")
    title: str | int | float | None = Field(None, description="Counts in ranking, and labels what is kept.")
    file_id: str | None = Field(None, description="From /read, in place of text.")


def _as_object(value: object) -> object:
    return {"text": value} if isinstance(value, str) else value


Entries = Annotated[list[Annotated[Entry, BeforeValidator(_as_object)]], Field(max_length=_MAX_TEXTS)]


class TextRequest(BaseModel):
    """Keys that are not listed are allowed, as in a record of JSON Lines, unless they look like mistakes."""

    model_config = ConfigDict(extra="allow", strict=True)
    refused: ClassVar[tuple[str, ...]] = _SERVER_OPTIONS

    id: str | int | None = Field(None, description="Comes back in the reply, as does any key that is not listed here.")
    input_format: str | None = _OPTIONS["input_format"][1]
    language: str | None = _OPTIONS["language"][1]

    @model_validator(mode="after")
    def _has_no_mistaken_key(self) -> Self:
        for key in self.model_extra or ():
            if key in self.refused:
                raise ValueError(f"{key}: not a key of this request. It is the server's option --{key}")
            if meant := difflib.get_close_matches(key[:50].lower(), type(self).model_fields, 1, 0.8):
                raise ValueError(f"{key[:50]}: not a key of this request. Write {meant[0]}, or rename it")
        return self

    def passed_through(self) -> dict[str, Any]:
        """The keys that come back in the reply."""
        return ({} if self.id is None else {"id": self.id}) | (self.model_extra or {})


if TYPE_CHECKING:
    _Options = TextRequest
else:
    _Options = create_model("_Options", __base__=TextRequest, **model_fields("tokenizer", "question", "keep"))


class CutRequest(_Options):
    keep: str | Annotated[list[str], Field(max_length=20)] = _OPTIONS["keep"][1]


class CompressRequest(CutRequest):
    text: str | Texts | None = Field(None, description=_TEXT)
    title: str | int | float | None = Field(None, description="The text's title, which counts in ranking.")
    documents: Entries | None = Field(
        None, description="In place of text: strings, or objects with text and title or file_id, that share one budget."
    )
    question: str | None = _OPTIONS["question"][1]
    query: str | None = Field(None, description="Another name for question.")
    layout: bool = Field(False, description="Add to each of documents is_prose, and the ranges that are verbatim.")


class RerankRequest(CutRequest):
    refused = ("tokenizer",)

    query: str = Field(description="What the documents are ranked by.")
    documents: Entries = Field(description="Strings, or objects with text and optionally title.")
    top_n: int | None = Field(None, ge=0, description="How many results to return. By default, all.")
    rank_fields: list[str] | None = Field(
        None, max_length=20, description="The objects' keys to read in place of text."
    )
    return_documents: bool | None = Field(None, description="Add each result's document.")
    model: str | None = Field(None, description="Ignored: the server's detector ranks.")


class HighlightRequest(TextRequest):
    text: str | Texts = Field(description=_TEXT)
    question: str | None = _OPTIONS["question"][1]


class KeywordsRequest(TextRequest):
    text: str | Texts = Field(description=_TEXT)
    top: int = Field(10, ge=0, description="How many key phrases.")


def explain(error: RequestValidationError) -> str:
    """What is wrong with a request, field by field, without repeating its text."""
    if isinstance(error.body, bytes) and error.body:
        return "The body must be JSON, sent with the header Content-Type: application/json."
    # A field with a union type gets an error for each type. Keep the last, which is the list type's.
    problems = {_field(problem["loc"]): problem for problem in error.errors()}
    return " ".join(_sentence(field, problem) for field, problem in list(problems.items())[:5])


def _field(location: tuple[Any, ...]) -> str:
    return str(location[1])[:50] if len(location) > 1 else ""


def _sentence(field: str, problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"The body is not JSON: {problem['ctx']['error']} at character {field}."
    if problem["type"] == "value_error":
        return f"{problem['ctx']['error']}."
    if not field:
        return "The body must be a JSON object."
    if problem["type"] == "list_type" and len(problem["loc"]) > 2:
        return f"{field}: Input should be a string or a list of strings."
    item = "".join(f"[{part}]" for part in problem["loc"][2:] if isinstance(part, int))
    if field == "documents" and item:
        return f"{field}{item}: Input should be a string, or an object whose text and title are strings."
    return f"{field}{item}: {problem['msg']}."

"""The bodies of requests. Their keys are the arguments of `Gist`'s methods, and none names anything to load."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, create_model

from gistnlp.gist.options import model_fields

_TEXT = "A text, which may be Markdown. A list of texts gets a list of replies."
_QUESTION = "Find what answers this, rather than what matters in general."
_MAX_TEXTS = 1000
_SERVER_OPTIONS = ("model", "tokenizer")

Texts = Annotated[list[str], Field(max_length=_MAX_TEXTS)]


class TextRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    id: str | int | None = Field(None, description="Comes back in the reply.")


if TYPE_CHECKING:
    _CutRequest = TextRequest
else:
    _CutRequest = create_model("_CutRequest", __base__=TextRequest, **model_fields(*_SERVER_OPTIONS, "keep"))


class CompressRequest(_CutRequest):
    text: str | Texts | None = Field(None, description=_TEXT)
    documents: Texts | None = Field(None, description="In place of text: several texts that share one budget.")
    keep: str | Annotated[list[str], Field(max_length=20)] = model_fields()["keep"][1]


class HighlightRequest(TextRequest):
    text: str | Texts = Field(description=_TEXT)
    question: str | None = Field(None, description=_QUESTION)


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
    if not field:
        return "The body must be a JSON object."
    if problem["type"] == "extra_forbidden":
        remedy = f"It is the server's option --{field}" if field in _SERVER_OPTIONS else "/docs lists them"
        return f"{field}: not a key of this request. {remedy}."
    if problem["type"] == "list_type" and len(problem["loc"]) > 2:
        return f"{field}: Input should be a string or a list of strings."
    item = "".join(f"[{part}]" for part in problem["loc"][2:] if isinstance(part, int))
    return f"{field}{item}: {problem['msg']}."

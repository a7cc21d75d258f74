"""The server's routes."""

import asyncio
import json
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect

import gistnlp
from gistnlp.display import selection_record
from gistnlp.documents import Document, document_from_bytes
from gistnlp.errors import DataError, UserError
from gistnlp.gist import Gist
from gistnlp.serving.guards import Guards, Limits
from gistnlp.serving.pages import front_page, reference_page
from gistnlp.serving.patterns import TimedPattern
from gistnlp.serving.requests import CompressRequest, HighlightRequest, KeywordsRequest, TextRequest, explain

if TYPE_CHECKING:
    from gistnlp.archive import Archive

_FILE_BODY = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string"}}}}}
_READING = threading.Lock()  # PDFium is not thread-safe.


def create_app(
    gist: Gist | None = None,
    archive: "Archive | None" = None,
    *,
    predictor: str | None = None,
    tokenizer: str | None = None,
    api_key: str | None = None,
    limits: Limits | None = None,
) -> FastAPI:
    """The ASGI application behind `gistnlp serve`.

    Args:
        gist: Answers `/compress`, `/highlight` and `/keywords`. By default, the bundled detectors do.
        archive: A loaded model, for `/predict`.
        predictor: The name of a registered predictor for it.
        tokenizer: Counts a budget of `tokens`, as in `Gist.select`.
        api_key: The key that requests must send. Without one, only requests addressed to this machine are answered.
        limits: Limits on the size, number and duration of requests.
    """
    limits = limits or Limits()
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="gistnlp", version=gistnlp.__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guards, api_key=api_key, limits=limits)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.add_exception_handler(UserError, _refuse)
    app.add_exception_handler(ClientDisconnect, _refuse)
    workers = _Workers(limits.threads)
    _add_gist(app, workers, gist or Gist.load(), tokenizer, limits)
    if archive:
        _add_model(app, workers, archive, predictor)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Says that the server is up, however busy it is."""
        return {"status": "ok", "version": gistnlp.__version__}

    @app.get("/", include_in_schema=False)
    async def front() -> Response:
        return front_page(has_model=archive is not None)

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return reference_page(app.openapi())

    return app


class _Workers:
    """Threads that compute and encode replies, so that the event loop stays free for rejections and health checks."""

    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads)

    async def reply(self, work: Callable[[], Any]) -> Response:
        return await asyncio.wrap_future(self._pool.submit(lambda: _json(work())))


def _json(content: Any, status: int = 200) -> Response:
    """The same JSON as the commands print. Escaping non-ASCII characters lets a lone surrogate through."""
    return Response(json.dumps(content), status, media_type="application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    return _json({"detail": explain(error) if isinstance(error, RequestValidationError) else str(error)}, 422)


def _each(request: TextRequest, text: str | list[str], work: Callable[[str], dict[str, Any]]) -> Any:
    if isinstance(text, str):
        return _identity(request) | work(text)
    return [_identity(request) | work(one) for one in text]


def _identity(request: TextRequest) -> dict[str, Any]:
    return request.model_dump(include={"id"}, exclude_none=True)


def _add_gist(app: FastAPI, workers: _Workers, gist: Gist, tokenizer: str | None, limits: Limits) -> None:
    def shortened(request: CompressRequest) -> Any:
        given = request.documents if request.text is None else request.text
        if given is None or (request.text is not None and request.documents is not None):
            raise DataError("Give either text or documents, and not both.")
        patterns = [request.keep] if isinstance(request.keep, str) else request.keep
        options = request.model_dump(exclude={"id", "text", "documents"})
        options["keep"] = [TimedPattern(one, limits.pattern_seconds / len(patterns)) for one in patterns]
        options["tokenizer"] = None if request.tokens is None else tokenizer

        def record(*texts: str) -> dict[str, Any]:
            documents = list(map(Document.from_text, texts))
            return selection_record(gist.select(documents, **options), documents)

        return _identity(request) | record(*given) if request.text is None else _each(request, given, record)

    def text_of(data: bytes, name: str) -> dict[str, str]:
        with _READING:
            text = document_from_bytes(data, name).text
        if len(text) > limits.max_bytes:
            raise DataError(f"{name} holds more than {limits.max_bytes:,} characters. Split it, or raise --max-bytes.")
        return {"text": text}

    @app.post("/compress")
    async def compress(request: CompressRequest) -> Response:
        """Shortens text to one budget. The reply has text, spans, size and original_size."""
        return await workers.reply(lambda: shortened(request))

    @app.post("/highlight")
    async def highlight(request: HighlightRequest) -> Response:
        """Scores a text. The reply has tokens and sentences, each with its start, end and score."""
        return await workers.reply(lambda: _each(request, request.text, lambda one: gist.score(one, request.question)))

    @app.post("/keywords")
    async def keywords(request: KeywordsRequest) -> Response:
        """Lists a text's key phrases. The reply has keywords, best first."""
        return await workers.reply(
            lambda: _each(request, request.text, lambda one: {"keywords": gist.keywords(one, request.top)})
        )

    @app.post("/read", openapi_extra=_FILE_BODY)
    async def read(
        request: Request,
        name: Annotated[str, Query(max_length=300, description="Its ending tells the format.")] = "file",
    ) -> Response:
        """Extracts the text of the file whose bytes are the body, such as a PDF. The reply has text."""
        data = await request.body()
        return await workers.reply(lambda: text_of(data, name))


def _add_model(app: FastAPI, workers: _Workers, archive: "Archive", predictor: str | None) -> None:
    from gistnlp.serving.model import ServedModel

    model = ServedModel(archive, predictor)

    @app.post("/predict")
    async def predict(
        records: Annotated[Any, Body()],
        attention: Annotated[bool, Query(description="Add the attention weights, if the model has any.")] = False,
    ) -> Response:
        """Predicts for one record, or a list of them, as `gistnlp predict` does."""
        return await workers.reply(lambda: model.predict(records, attention))

    @app.get("/model")
    async def describe() -> Response:
        """Names the model and the fields of its records."""
        return _json(model.description())

"""The server's routes."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect

import gistnlp
from gistnlp.display import selection_record
from gistnlp.documents import Document
from gistnlp.errors import DataError, UserError
from gistnlp.gist import CutOptions, Gist
from gistnlp.serving.guards import Guards, Waits
from gistnlp.serving.limits import Limits
from gistnlp.serving.pages import front_page, reference_page
from gistnlp.serving.patterns import TimedPattern
from gistnlp.serving.requests import CompressRequest, HighlightRequest, KeywordsRequest, TextRequest, explain
from gistnlp.serving.uploads import FILE_BODY, uploaded
from gistnlp.serving.workers import Workers, json_reply

if TYPE_CHECKING:
    from gistnlp.archive import Archive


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
    workers, uploads = Workers(limits), Waits()
    app.state.on_stop = lambda: [waits.end_in(limits.stop_seconds) for waits in (uploads, workers.readings)]
    app.add_middleware(Guards, api_key=api_key, limits=limits, uploads=uploads)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.add_exception_handler(UserError, _refuse)
    app.add_exception_handler(ClientDisconnect, _refuse)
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


async def _refuse(request: Request, error: Exception) -> Response:
    return json_reply({"detail": explain(error) if isinstance(error, RequestValidationError) else str(error)}, 422)


def _each(request: TextRequest, text: str | list[str], work: Callable[[str], dict[str, Any]]) -> Any:
    if isinstance(text, str):
        return _identity(request) | work(text)
    return [_identity(request) | work(one) for one in text]


def _identity(request: TextRequest) -> dict[str, Any]:
    return request.model_dump(include={"id"}, exclude_none=True)


def _add_gist(app: FastAPI, workers: Workers, gist: Gist, tokenizer: str | None, limits: Limits) -> None:
    def shortened(request: CompressRequest) -> Any:
        given = request.documents if request.text is None else request.text
        if given is None or (request.text is not None and request.documents is not None):
            raise DataError("Give either text or documents, and not both.")
        patterns = [request.keep] if isinstance(request.keep, str) else request.keep
        options = request.model_dump(exclude={"id", "text", "documents"})
        options["keep"] = [TimedPattern(one, limits.pattern_seconds / len(patterns)) for one in patterns]
        cut = CutOptions(**options, tokenizer=None if options["tokens"] is None else tokenizer)

        def record(*texts: str) -> dict[str, Any]:
            documents = [Document.from_text(text, "", cut.input_format, cut.language) for text in texts]
            return selection_record(gist.cut(documents, cut), documents)

        return _identity(request) | record(*given) if request.text is None else _each(request, given, record)

    @app.post("/compress")
    async def compress(request: CompressRequest, call: Request) -> Response:
        """Shortens text to one budget. The reply has text, spans, size and original_size."""
        return await workers.reply(call, lambda: shortened(request))

    @app.post("/highlight")
    async def highlight(request: HighlightRequest, call: Request) -> Response:
        """Scores a text. The reply has tokens and sentences, each with its start, end and score."""
        return await workers.reply(
            call, lambda: _each(request, request.text, lambda one: gist.score(one, request.question))
        )

    @app.post("/keywords")
    async def keywords(request: KeywordsRequest, call: Request) -> Response:
        """Lists a text's key phrases. The reply has keywords, best first."""
        return await workers.reply(
            call, lambda: _each(request, request.text, lambda one: {"keywords": gist.keywords(one, request.top)})
        )

    @app.post("/read", openapi_extra=FILE_BODY)
    async def read(
        request: Request,
        name: Annotated[str | None, Query(max_length=300, description="Its ending tells the format.")] = None,
    ) -> Response:
        """Extracts the text of a file, such as a PDF, which is the body or a form's one file. The reply has text."""
        async with uploaded(request) as (parts, own_name):
            document = await workers.read(request, parts, name or own_name or "file")
        return await workers.reply(request, lambda: {"text": document.text})


def _add_model(app: FastAPI, workers: Workers, archive: "Archive", predictor: str | None) -> None:
    from gistnlp.serving.model import ServedModel

    model = ServedModel(archive, predictor)

    @app.post("/predict")
    async def predict(
        call: Request,
        records: Annotated[Any, Body()],
        attention: Annotated[bool, Query(description="Add the attention weights, if the model has any.")] = False,
    ) -> Response:
        """Predicts for one record, or a list of them, as `gistnlp predict` does."""
        return await workers.reply(call, lambda: model.predict(records, attention))

    @app.get("/model")
    async def describe() -> Response:
        """Says what the model is for, and names the fields of its records."""
        return json_reply(model.description())

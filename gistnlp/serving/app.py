"""The server's routes."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect

from gistnlp.errors import DataError, UserError
from gistnlp.gist import Gist
from gistnlp.serving.guards import Guards, Waits
from gistnlp.serving.intake import Intake, document_record
from gistnlp.serving.limits import Limits
from gistnlp.serving.pages import front_page, reference_page
from gistnlp.serving.replies import Replies, ranked_entries
from gistnlp.serving.requests import (
    CompressRequest,
    Entry,
    HighlightRequest,
    KeywordsRequest,
    RerankRequest,
    explain,
)
from gistnlp.serving.uploads import FILE_BODY, uploaded
from gistnlp.serving.workers import Workers, json_reply
from gistnlp.version import __version__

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
        gist: Answers every route but `/predict`. By default, the bundled detectors do.
        archive: A loaded model, for `/predict`.
        predictor: The name of a registered predictor for it.
        tokenizer: Counts a budget of `tokens`, as in `Gist.select`.
        api_key: The key that requests must send. Without one, only requests addressed to this machine are answered.
        limits: Limits on the size, number and duration of requests.
    """
    limits = limits or Limits()
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="gistnlp", version=__version__, docs_url=None, redoc_url=None)
    workers, uploads = Workers(limits), Waits()
    app.state.waits, app.state.stop_seconds = (uploads, workers.readings), limits.stop_seconds
    app.add_middleware(Guards, api_key=api_key, limits=limits, uploads=uploads)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.add_exception_handler(UserError, _refuse)
    app.add_exception_handler(ClientDisconnect, _refuse)
    _add_gist(app, workers, Intake(workers, limits), Replies(gist or Gist.load(), tokenizer, limits.pattern_seconds))
    if archive:
        _add_model(app, workers, archive, predictor)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Says that the server is up, however busy it is."""
        return {"status": "ok", "version": __version__}

    @app.get("/", include_in_schema=False)
    async def front() -> Response:
        return front_page(has_model=archive is not None)

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return reference_page(app.openapi())

    return app


async def _refuse(request: Request, error: Exception) -> Response:
    return json_reply({"detail": explain(error) if isinstance(error, RequestValidationError) else str(error)}, 422)


def _entries(text: str | list[str], title: Any = None) -> list[Entry]:
    return [Entry(text=one, title=title, file_id=None) for one in ([text] if isinstance(text, str) else text)]


def _add_gist(app: FastAPI, workers: Workers, intake: Intake, replies: Replies) -> None:
    @app.post("/compress")
    async def compress(request: CompressRequest, call: Request) -> Response:
        """Shortens text to one budget. The reply has text, spans, size, original_size and any warnings.

        With documents, it also has documents: the kept text, the score and the warnings of each.
        """
        if (request.text is None) == (request.documents is None):
            raise DataError("Give either text or documents, and not both.")
        entries = request.documents or [] if request.text is None else _entries(request.text, request.title)
        documents = await intake.documents(call, request, entries)
        if replies.is_quick(request):  # Handing it to a thread would take a good part of the time that it does.
            return json_reply(replies.compress(request, documents))
        return await workers.reply(call, lambda: replies.compress(request, documents))

    @app.post("/v2/rerank")
    @app.post("/v1/rerank")
    async def rerank(request: RerankRequest, call: Request) -> Response:
        """Ranks documents, as Cohere's and Jina's APIs do. The reply has results, each with index and relevance_score.

        With a budget or a threshold, each also has pruned_text.
        """
        documents = await intake.documents(call, request, ranked_entries(request))
        return await workers.reply(call, lambda: replies.rerank(request, documents))

    @app.post("/highlight")
    async def highlight(request: HighlightRequest, call: Request) -> Response:
        """Scores a text. The reply has tokens and sentences, each with its start, end and score."""
        documents = await intake.documents(call, request, _entries(request.text))
        return await workers.reply(call, lambda: replies.highlight(request, documents))

    @app.post("/keywords")
    async def keywords(request: KeywordsRequest, call: Request) -> Response:
        """Lists a text's key phrases. The reply has keywords, best first."""
        documents = await intake.documents(call, request, _entries(request.text))
        return await workers.reply(call, lambda: replies.keywords(request, documents))

    @app.post("/read", openapi_extra=FILE_BODY)
    async def read(
        call: Request,
        name: Annotated[str | None, Query(max_length=300, description="Its ending tells the format.")] = None,
        input_format: Annotated[str | None, Query(max_length=99, description="The format, if that does not.")] = None,
        language: Annotated[str | None, Query(max_length=99, description="In place of the detected one.")] = None,
    ) -> Response:
        """Reads a file, such as a PDF, which is the body or a form's one file.

        The reply has text, blocks, places, warnings, and a file_id by which one of documents can name it.
        """
        async with uploaded(call) as (parts, own_name):
            document = await workers.read(call, parts, name or own_name or "file", input_format, language)
        file_id = intake.hold(document)
        return await workers.reply(call, lambda: document_record(document) | {"file_id": file_id})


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

"""The routes. Requests are held in memory only, and nothing from them is written or logged."""

import logging
import traceback
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from io import BytesIO
from typing import Annotated, Literal
from urllib.parse import quote

import pydantic
from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, PackageLoader, StrictUndefined

from carpal.app.about import About, describe
from carpal.app.answers import Reply, reply
from carpal.app.form import Answer, Field, Form
from carpal.bundle import Bundle
from carpal.bundle.prediction import DECIMALS, Predictions, predict
from carpal.bundle.remarks import SIMULATED
from carpal.cohorts.cases import Cases, read_cases
from carpal.cohorts.sheets import csv_text, workbook_bytes
from carpal.errors import UserError
from carpal.validation.conformal import DEFAULT_CONFIDENCE

MAX_UPLOAD = 10 * 2**20
MAX_JSON = 2**20
MAX_JSON_ROWS = 1_000
MAX_BATCH_ROWS = 100_000
MAX_EXPLAINED_ROWS = 200

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
_VERBS = {"severity": "Grade", "diagnosis": "Estimate", "progression": "Forecast"}


class Question(pydantic.BaseModel, extra="forbid"):
    rows: list[dict[str, Answer]] = pydantic.Field(
        min_length=1, max_length=MAX_JSON_ROWS, description="Keys are the `fields` of /api/model; null is missing."
    )
    explain: bool = False
    confidence: int = pydantic.Field(DEFAULT_CONFIDENCE, description="Of the plausible grades, in percent.")


class Refusal(pydantic.BaseModel):
    detail: str


def create_app(bundle: Bundle, hosts: Sequence[str] = ()) -> FastAPI:
    """`hosts` are accepted in the Host header besides loopback's names."""
    app = FastAPI(
        title="carpal",
        version=version("carpal"),
        # The interactive pages load from a CDN, and OpenTelemetry would record refused values.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=MAX_UPLOAD,
        responses={422: {"model": Refusal}},
    )
    _guard(app, hosts)
    form = Form(bundle)
    about = describe(bundle, form)
    page = _render(about)
    app.mount("/static", StaticFiles(packages=[("carpal.app", "static")]))

    def predict_within_limits(cases: Cases, explain: bool, confidence: int) -> Predictions:
        if len(cases) > (most := MAX_EXPLAINED_ROWS if explain else MAX_BATCH_ROWS):
            raise UserError(f"The page takes {most:,} rows at a time{' with reasons' * explain}. Use `carpal predict`.")
        return predict(bundle, cases, explain, confidence)

    @app.get("/", include_in_schema=False)
    def show_page() -> HTMLResponse:
        return HTMLResponse(page)

    @app.get("/api/model")
    def describe_model() -> About:
        """The fields of a row, the model's scope and its validated performance."""
        return about

    @app.post("/api/predict", max_body_size=MAX_JSON)
    def predict_rows(question: Question) -> Reply:
        """One prediction per row, in order. A row with an impossible value gets errors, and the others go on."""
        found = predict_within_limits(form.read(question.rows), question.explain, question.confidence)
        return reply(found, question.confidence)

    @app.post(
        "/api/batch", response_class=Response, responses={200: {"content": {kind: {} for kind in _TYPES.values()}}}
    )
    def predict_file(
        file: Annotated[bytes, Body(media_type="application/octet-stream")],
        out: Literal["csv", "xlsx"] = "csv",
        explain: bool = False,
        confidence: int = DEFAULT_CONFIDENCE,
        sheet: str | None = None,
    ) -> Response:
        """The body is a file that `carpal predict` reads, and the reply is the file that it writes."""
        # Not a multipart form, whose larger parts the framework would spool to disk.
        found = predict_within_limits(read_cases(BytesIO(file), bundle.dictionary, sheet), explain, confidence)
        table = found.table().round(DECIMALS)
        content = workbook_bytes({"Predictions": table}) if out == "xlsx" else csv_text(table).encode("utf-8-sig")
        headers = {
            "Carpal-Rows": str(len(table)),
            "Carpal-Refused": str(found.refused.sum()),
            "Carpal-Assumed": quote(" ".join(found.cases.assumptions)[:1000]),
        }
        return Response(content, media_type=_TYPES[out], headers=headers)

    return app


def _guard(app: FastAPI, hosts: Sequence[str]) -> None:
    @app.exception_handler(UserError)
    def refuse(request: Request, error: UserError) -> Response:
        return JSONResponse({"detail": str(error).encode(errors="replace").decode()}, 422)

    @app.exception_handler(RequestValidationError)
    def refuse_shape(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return refuse(request, UserError(f"{'.'.join(map(str, fault['loc'])):.100}: {fault['msg']}"))

    @app.middleware("http")
    async def protect(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            response = await respond(request)
        except Exception as error:
            # The server would log the error's message too, which may quote a patient's value.
            where = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("uvicorn.error").error("%s\n%s", type(error).__name__, where)
            response = JSONResponse({"detail": "carpal failed. The terminal that runs it shows where."}, 500)
        response.headers.update(_HEADERS)
        return response

    # Or a web site could point its own name at this computer, and so read the replies.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[*LOOPBACK, *hosts], www_redirect=False)


def _render(about: About) -> str:
    groups: dict[str, list[tuple[str, Field]]] = {}
    for position, field in enumerate(about.fields):
        groups.setdefault(field.group, []).append((f"field-{position}", field))
    pages = Environment(
        loader=PackageLoader("carpal.app"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return pages.get_template("page.html").render(
        about=about, groups=groups, verb=_VERBS[about.study], simulated=f"{SIMULATED}.", max_upload=MAX_UPLOAD
    )

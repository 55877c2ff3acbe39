"""How every route answers: with a model that leaves out what is None, or with a refusal in plain words."""

from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from redis import RedisError

from counting.errors import InputError
from crowdgauge.config.editing import ConflictError
from crowdgauge.retraining.frame_store import LabelChangedError
from ingest.errors import SourceError


class RefusalError(Exception):
    def __init__(self, status: int, message: str, field: str | None = None) -> None:
        """`field` is the one at fault, with dots between its keys."""
        super().__init__(message)
        self.status, self.field = status, field


class Route(APIRoute):
    def __init__(self, *args: Any, **options: Any) -> None:
        options["response_model_exclude_none"] = True
        super().__init__(*args, **options)


def refusal(status: int, detail: str, field: str | None = None) -> Response:
    return JSONResponse({"detail": detail} | ({"field": field} if field else {}), status)


def add_refusals(app: FastAPI) -> None:
    for kind, status in ((InputError, 400), (SourceError, 400), (ConflictError, 409), (LabelChangedError, 409)):
        app.add_exception_handler(kind, lambda _, error, status=status: refusal(status, str(error)))
    app.add_exception_handler(RedisError, lambda *_: refusal(503, "Redis is down."))

    @app.exception_handler(RefusalError)
    def refused(_: Request, error: RefusalError) -> Response:
        return refusal(error.status, str(error), error.field)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Response:
        """FastAPI's own answer repeats the request, which may hold a password."""
        first = error.errors()[0]
        return refusal(400, ": ".join([*map(str, first["loc"][1:]), first["msg"].removeprefix("Value error, ")]))

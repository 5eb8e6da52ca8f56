"""Conversion of exceptions to JSON error responses."""

import logging
from collections.abc import Mapping, Sequence
from typing import Self

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from statplay.errors import Forbidden, Invalid, NotFound, Stale, StatplayError, StorageError
from statplay.services.job_pool import Overloaded
from statplay.web.pages import render_page

MAX_PROBLEM_COUNT = 200


class ErrorResponse(BaseModel):
    """`error` is `problems` joined by newlines. Both are safe to show to a player."""

    error: str
    problems: list[str]

    @classmethod
    def from_messages(cls, messages: Sequence[str]) -> Self:
        problems = list(messages[:MAX_PROBLEM_COUNT])
        return cls(error="\n".join(problems), problems=problems)


_STATUSES = {Forbidden: 403, NotFound: 404, Stale: 409, Overloaded: 429, StorageError: 503}


def build_error_response(status: int, *problems: str, headers: Mapping[str, str] | None = None) -> Response:
    body = ErrorResponse.from_messages(problems).model_dump_json()
    retry_headers = {"Retry-After": "1"} if status in (429, 503) else {}
    return Response(body, status, {**retry_headers, **(headers or {})}, "application/json")


def get_public_messages(error: StatplayError) -> list[str]:
    if isinstance(error, StorageError):
        # The message contains the database URL, so it is only logged.
        logging.getLogger("statplay").error("%s", error)
        return ["the server cannot use its database just now; try again, or tell its host"]
    return error.problems if isinstance(error, Invalid) else [str(error)]


def register_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(StatplayError)
    async def handle_statplay_error(_: Request, error: StatplayError) -> Response:
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 422)
        return build_error_response(status, *get_public_messages(error))

    @app.exception_handler(RequestValidationError)
    async def handle_validation_error(_: Request, error: RequestValidationError) -> Response:
        problems = []
        for detail in error.errors():
            location = ".".join(map(str, detail["loc"][1:] or detail["loc"]))
            problems.append(f"{location}: {detail['msg']}")
        return build_error_response(422, *problems)

    @app.exception_handler(ClientDisconnect)
    async def handle_disconnect(_: Request, error: ClientDisconnect) -> Response:
        return build_error_response(400, "the client disconnected during the upload")

    @app.exception_handler(HTTPException)
    async def handle_http_error(request: Request, error: HTTPException) -> Response:
        if error.status_code == 404 and "text/html" in request.headers.get("accept", ""):
            return render_page(request, "missing.html", status=404)
        return build_error_response(error.status_code, error.detail, headers=error.headers)

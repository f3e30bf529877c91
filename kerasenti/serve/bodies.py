"""What a request may hold, and its limits."""

from typing import Annotated

from fastapi import HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kerasenti.datasets import MAX_TEXT_LENGTH
from kerasenti.runtime.explanation import MAX_EXPLAINED_LENGTH

MAX_TEXTS = 10_000
MAX_JSON_BYTES = 10_000_000
MAX_FILE_BYTES = 50_000_000


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class PredictBody(Body):
    texts: Annotated[
        list[Annotated[str, Field(max_length=MAX_TEXT_LENGTH)] | None], Field(max_length=MAX_TEXTS)
    ]


class ExplainBody(Body):
    text: Annotated[str, Field(max_length=MAX_EXPLAINED_LENGTH)]


async def read_bytes(request: Request, limit: int) -> bytes:
    """The request's body. Reading stops as soon as it is known to be too large."""
    too_large = HTTPException(413, f"The request is over the limit of {limit // 10**6} MB. Send it in parts.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


async def read_json[Kind: Body](request: Request, kind: type[Kind], example: str) -> Kind:
    try:
        return kind.model_validate_json(await read_bytes(request, MAX_JSON_BYTES))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"]))[:100] or "the body"
        raise HTTPException(422, f"In {place}: {first['msg']}. Send UTF-8 JSON such as {example}.") from None

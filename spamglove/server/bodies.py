"""Read and write JSON bodies, the same way on every route."""

import json
import re
from typing import Any, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel, ValidationError

from spamglove.errors import InputError
from spamglove.messages.limits import check_json

JSON = "application/json"
# The last piece of advice in a message, if it names an option of the command line.
_OPTION_ADVICE = re.compile(r"(?:; |, or | \(see )(?:(?!; |, or ).)*--[a-z-]+(?: lines)?\)?\Z")
Body = TypeVar("Body", bound=BaseModel)


async def read_body(request: Request, schema: type[Body]) -> Body:
    """The body, whatever its Content-Type. An error names the fields, and echoes no value."""
    try:
        text = (await request.body()).decode("utf-8-sig")
        check_json(text)
        # Not pydantic's parser, which refuses the half of an emoji that a cut-off SMS ends with.
        return schema.model_validate(json.loads(text))
    except ValidationError as error:
        raise InputError(describe(error.errors(include_input=False))) from None
    except (UnicodeDecodeError, RecursionError, json.JSONDecodeError):
        raise InputError("body: not valid JSON in UTF-8") from None
    except ValueError as error:  # past a limit, ours or Python's on the digits of a number
        raise InputError(f"body: {error}") from None


def with_results(json_lines: bytes, **others: object) -> Response:
    """An object with the lines as its list `results`, and then some other members."""
    results, rest = json_lines[:-1].replace(b"\n", b","), json.dumps(others)[1:].encode()
    return Response(b'{"results":[%b],%b' % (results, rest), media_type=JSON)


def refusal(detail: str, **others: object) -> Response:
    """The answer to bad input."""
    return Response(json.dumps({"detail": without_options(detail), **others}), 422, media_type=JSON)


def without_options(message: str) -> str:
    """A message for a client or someone at the page, who has no command line."""
    return _OPTION_ADVICE.sub("", message)


def describe(faults: Any) -> str:
    """The first few of pydantic's errors, as one line."""
    return "; ".join(f"{'.'.join(map(str, f['loc'])) or 'body'}: {f['msg']}" for f in faults[:5])


def documented(schema: type[BaseModel]) -> dict[str, Any]:
    """What OpenAPI should say of a route that calls `read_body`."""
    content = {JSON: {"schema": schema.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}

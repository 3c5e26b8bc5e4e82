"""JSON in and out."""

from typing import IO, Any

import msgspec
import numpy as np
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from curation.tables.limits import MEGABYTE

MAX_BODY = 5 * MEGABYTE


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None) -> Any:
        if len(body := stream.read(MAX_BODY + 1)) > MAX_BODY:
            raise ParseError(f"A JSON body may have {MAX_BODY // MEGABYTE} MB. Send more as a file, to batches/.")
        try:
            return msgspec.json.decode(body)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise ParseError(f"The body is not JSON: {error}") from None


class JsonRenderer(BaseRenderer):
    """Writes dataclasses and NumPy's numbers too, and NaN as null."""

    media_type, format, charset = "application/json", "json", None

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else msgspec.json.encode(data, enc_hook=_plain)


class AlwaysJson(DefaultContentNegotiation):
    """A download has the format of its extension, and an error is JSON, whatever the client says it accepts."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def _plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str):
        return "".join(value)
    raise NotImplementedError(type(value))

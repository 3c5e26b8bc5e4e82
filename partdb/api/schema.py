"""How the API describes itself in OpenAPI."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse

REFUSAL = (
    "400: a bad request. 401: no sign-in or token. 403: not allowed. 404: not found. "
    "409: a conflict with the present state. 429: too many requests."
)


class Schema(AutoSchema):
    def _get_response_bodies(self, direction: Any = "response") -> Any:
        # Imported here, since DRF loads this class while it defines the views that `errors` needs.
        from partdb.api.errors import ErrorSerializer

        refusal = OpenApiResponse(ErrorSerializer, REFUSAL)
        return super()._get_response_bodies(direction) | {"4XX": self._get_response_for_code(refusal, "400")}


class TokenScheme(OpenApiAuthenticationExtension):
    target_class, name = "partdb.api.access.TokenAuthentication", "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Make one at /api/v1/tokens/."}

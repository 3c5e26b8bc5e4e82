"""How the API describes itself in OpenAPI."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

REFUSAL = (
    "400: a bad request. 401: no sign-in or token. 403: not allowed. 404: not found. "
    "409: a conflict with the present state. 429: too many requests."
)


class SchemaWithRefusals(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        # Imported here, since DRF loads this class while it defines the views that `errors` needs.
        from partdb.api.errors import ErrorSerializer

        if operation := super().get_operation(*args, **kwargs):
            content = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer(), "response").ref}}
            operation["responses"]["4XX"] = {"description": REFUSAL, "content": content}
        return operation


class TokenScheme(OpenApiAuthenticationExtension):
    target_class, name = "partdb.api.access.TokenAuthentication", "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Make one at /api/v1/tokens/."}

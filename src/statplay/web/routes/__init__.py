"""One module per `APIRouter`. A route's docstring is its description in OpenAPI."""

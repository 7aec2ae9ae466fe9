"""JSON headers that carry a format version."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from bbd_controller.core.errors import UserError

_Model = TypeVar("_Model", bound=BaseModel)


class _Versioned(BaseModel):
    format_version: int


def read_versioned(model: type[_Model], text: str, source: str) -> _Model:
    """Parse a header no newer than the model's default version. Damage raises ValueError."""
    newest = model.model_fields["format_version"].default
    try:
        version = _Versioned.model_validate_json(text).format_version
        if version > newest:
            raise UserError(
                f"{source} has format version {version}, and this release reads up to {newest}: "
                "upgrade bbd_controller"
            )
        return model.model_validate_json(text)
    except ValidationError:
        raise ValueError("no valid header") from None

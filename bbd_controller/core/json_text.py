"""JSON codecs for values that no standard ROS message can hold, and that travel in a String."""

import reprlib
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

_Value = TypeVar("_Value")


class Json(Generic[_Value]):
    """A codec for one type. Its reader and its writer are each built on first use."""

    def __init__(self, kind: type[_Value]) -> None:
        self._kind: Any = kind

    @cached_property
    def _writer(self) -> Any:
        # In a tuple, because pydantic takes no config for a bare dataclass. NaN must survive.
        config = ConfigDict(ser_json_inf_nan="constants")
        return TypeAdapter(tuple[self._kind], config=config)  # type: ignore[name-defined]

    @cached_property
    def _reader(self) -> TypeAdapter[_Value]:
        return TypeAdapter(self._kind)

    def write(self, value: _Value) -> str:
        return str(self._writer.dump_json((value,))[1:-1].decode())

    def read(self, text: str | bytes) -> _Value | None:
        try:
            return self._reader.validate_json(text)
        except ValidationError:
            return None


class VersionedJson(Json[_Value]):
    """A codec with a protocol version. `read` accepts any version, since a bag may be old."""

    def __init__(self, kind: type[_Value], version: int) -> None:
        super().__init__(kind)
        self._version, self._start = version, f'{{"protocol":{version},'

    def write(self, value: _Value) -> str:
        return self._start + super().write(value)[1:]

    def mismatch(self, text: str, sender: str, reader: str) -> str:
        """Return an error message if the text has another protocol version, or else ""."""
        if text.startswith(self._start) or (fields := OBJECT.read(text)) is None:
            return ""
        if (theirs := fields.get("protocol", 1)) == self._version:  # The first had no number.
            return ""
        return (
            f"{sender} speaks protocol {reprlib.repr(theirs)} and {reader} protocol "
            f"{self._version}: install the same release of bbd_controller on both computers"
        )


OBJECT = Json(dict[str, Any])  # Unlike the json module, it refuses deep nesting and broken text.

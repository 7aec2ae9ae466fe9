"""A Griffe extension, by which the API reference shows signatures as users call them."""

from typing import Any

from griffe import Class, Extension, Function, Parameter, ParameterKind, Parameters


class Signatures(Extension):
    def on_function_instance(self, *, func: Function, **_: Any) -> None:
        """Drop a primitive's first parameter, which the compiler gives."""
        if any(each.callable_path.endswith("lanes.primitive") for each in func.decorators):
            func.parameters = Parameters(*list(func.parameters)[1:])

    def on_class_members(self, *, cls: Class, **_: Any) -> None:
        """Give a named tuple the constructor that its fields imply."""
        if "NamedTuple" in map(str, cls.bases):
            kind = ParameterKind.positional_or_keyword
            fields = [a for a in cls.attributes.values() if "property" not in a.labels]
            given = (Parameter(field.name, kind=kind, default=field.value) for field in fields)
            parameters = Parameters(Parameter("self", kind=kind), *given)
            cls.set_member("__init__", Function("__init__", parameters=parameters))

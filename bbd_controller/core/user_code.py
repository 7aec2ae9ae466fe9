"""The user's code, named as `file.py:Name`, `module:Name` or an entry point, or as an object."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from bbd_controller.core import held
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path
from bbd_controller.core.object_digest import object_digest
from bbd_controller.core.user_calls import (
    LOADING_S,
    CodeError,
    guarded_call,
    is_users_module,
    module_file,
)

BRAINS, EXPERIMENTS = "bbd_controller.brains", "bbd_controller.experiments"  # Of entry points.
_SPEC = re.compile(r"(.+?):([^\W\d]\w*)(?:@(.+))?", re.DOTALL)
_modules: dict[str, ModuleType] = {}  # By a Spec's place.
_digests: dict[Path, str] = {}


class Spec(NamedTuple):
    """A reference to a user's code. Once located it is absolute, and can be passed to a node."""

    place: str  # A .py file, or a module's name, perhaps after the folder that it is found in.
    name: str
    values: str = ""  # After an @: the brain file with its parameters.

    def __str__(self) -> str:
        return f"{self.place}:{self.name}" + (f"@{self.values}" if self.values else "")

    @property
    def short(self) -> str:
        """Return its text without folders."""
        return str(Spec(Path(self.place).name, self.name, Path(self.values).name))


def installed(group: str) -> dict[str, str]:
    return {point.name: f"{point.module}:{point.attr}" for point in entry_points(group=group)}


def parse(text: str) -> Spec | None:
    match = _SPEC.fullmatch(text)
    return Spec(*match.groups("")) if match else None


def locate(text: str, group: str, folder: Path) -> Spec | None:
    """Return the code that `text` names as seen from `folder`, or None. Nothing is imported."""
    if (spec := parse(text)) and held.find(spec.place):
        return spec
    path = folder / user_path(text)
    if path.is_file() and path.suffix != ".py":
        return None
    name, at, values = text.partition("@")
    spec = parse(text) or parse(installed(group).get(name, "") + at + values)
    if spec is None:
        if name.endswith(".py"):
            raise UserError(f"say what to take from {name}, as in {name}:Name")
        return None
    values = spec.values and str((folder / user_path(spec.values)).resolve())
    place = folder / user_path(spec.place)
    if place.suffix == ".py":
        if not place.is_file():
            raise UserError(f"there is no file {spec.place}")
        return Spec(str(place.resolve()), spec.name, values)
    if not all(part.isidentifier() for part in place.name.split(".")):
        raise UserError(f"{spec.place} is neither a .py file nor the name of a module")
    for root in (place.parent.resolve(), *(Path(entry).resolve() for entry in sys.path)):
        found = PathFinder.find_spec(place.name.partition(".")[0], [str(root)])
        # A mere folder of that name must not hide an installed package.
        if found and (found.origin or root.joinpath(*place.name.split(".")[:-1]) != root):
            return Spec(str(root / place.name), spec.name, values)
    return Spec(spec.place, spec.name, values)


def hold(value: Any) -> Spec:
    """Return a reference to an object in memory, named as it would be in its file."""
    module, name = _home(value)
    file, is_named = module_file(module), getattr(sys.modules.get(module), name, None) is value
    of_file = _digest_now(Path(file).resolve()) if file else ""
    # A script also holds the calls, which change although the object does not.
    own = of_file if file and is_named and module != "__main__" else object_digest(value)
    folder = Path(file).resolve().parent if file else Path.cwd()
    is_lone = file and "." not in module and Path(file).stem != "__init__"
    place = Path(file).name if is_lone else module
    return Spec(held.hold(place, held.Held(value, own, of_file or own, str(folder))), name)


def _home(value: Any) -> tuple[str, str]:
    """Return the module that defines a value, and its name there."""
    if str(name := getattr(value, "__name__", "")).isidentifier():
        return str(getattr(value, "__module__", "__main__")), name
    part = getattr(value, "task", None)  # An Experiment is most often beside its task.
    kind = part if isinstance(part, type) else type(value)
    for module in filter(is_users_module, (kind.__module__, "__main__")):
        for name, each in getattr(sys.modules.get(module), "__dict__", {}).items():
            if each is value and not name.startswith("_"):
                return module, name
    return "__main__", kind.__name__


def held_places(text: str) -> list[str]:
    """Return the objects in memory that a name of a task or a brain refers to."""
    spec = parse(text)
    return [place for place in ((spec.place, spec.values) if spec else [text]) if held.find(place)]


def digest(spec: Spec) -> str:
    found = held.find(spec.place)
    return found.digest if found else source_digest(file_of(spec))


def folder_of(spec: Spec) -> Path:
    found = held.find(spec.place)
    return Path(found.folder) if found else file_of(spec).parent


def load(spec: Spec) -> Any:
    if found := held.find(spec.place):
        return found.value
    module = _import(spec.place)
    if not hasattr(module, spec.name):
        own = [
            name
            for name, value in vars(module).items()
            if name.isupper() or (isinstance(value, type) and value.__module__ == module.__name__)
        ]
        raise CodeError(f"{module.__file__} has no {spec.name}; it has {', '.join(own) or 'none'}")
    return getattr(module, spec.name)


def file_of(spec: Spec) -> Path:
    return Path(str(_import(spec.place).__file__))


def _package_root(file: Path) -> Path:
    return next(folder for folder in file.parents if not (folder / "__init__.py").is_file())


def forget_edited() -> None:
    """Have named files imported again if they were edited, as they may be beside a notebook."""
    files = {place: Path(module.__file__) for place, module in _modules.items() if module.__file__}
    there = [file for file in files.values() if file.is_file()]
    if edited := [file for file in there if source_digest(file) != _digest_now(file)]:
        stale = {str(source) for file in edited for source in sources(file)}
        for name in [name for name in list(sys.modules) if module_file(name) in stale]:
            if name != "__main__":
                del sys.modules[name]
        for place in [place for place, file in files.items() if file in edited]:
            del _modules[place]
        for file in stale:
            _digests.pop(Path(file), None)


def _import(place: str) -> ModuleType:
    if place not in _modules:
        _modules[place] = module = _import_anew(place)
        if module.__file__:
            source_digest(Path(module.__file__))  # As it was when it was imported.
    return _modules[place]


def _import_anew(place: str) -> ModuleType:
    path = Path(place)
    root, name = path.parent, path.name
    if path.suffix == ".py":
        root = _package_root(path)
        name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    # Its folder is first on the path while it loads, and last afterwards, so it shadows nothing.
    searched = [str(root)] if path.is_absolute() else []
    sys.path[:0] = searched
    try:
        with guarded_call(place, "loading it", LOADING_S):
            is_lone_file = path.suffix == ".py" and root == path.parent
            return _run(path) if is_lone_file else import_module(name)
    finally:
        for folder in searched:
            sys.path.remove(folder)
            sys.path += [folder] * (folder not in sys.path)


def _run(file: Path) -> ModuleType:
    """Execute a file as a uniquely named module: its own name may be taken, or be invalid."""
    module = ModuleType(f"own_{hashlib.sha256(bytes(file)).hexdigest()[:12]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # Dataclasses look it up there.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


def sources(file: Path) -> list[Path]:
    """Return a file, and those near it that it imports."""
    files = [file]
    for each in files if file.suffix == ".py" else ():
        imported = dict.fromkeys(_imported(each, decode_source(each.read_bytes())))
        files += [other for other in imported if other not in files]
    return files


def source_digest(file: Path) -> str:
    """Return a digest of a file's `sources` when they were loaded, ignoring line endings."""
    if file not in _digests:
        _digests[file] = _digest_now(file)
    return _digests[file]


def _digest_now(file: Path) -> str:
    if file.suffix != ".py":
        return hashlib.sha256(file.read_bytes()).hexdigest()
    texts = (decode_source(each.read_bytes()) for each in sources(file))
    return hashlib.sha256("".join(texts).encode()).hexdigest()


def _imported(file: Path, text: str) -> Iterator[Path]:
    root = _package_root(file)
    # An installed package's neighbours are other people's libraries.
    within = root / file.relative_to(root).parts[0] if root.name.endswith("-packages") else root
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except SyntaxError:  # Importing it will say so, if it is ever imported.
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            base, names = root, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = file.parents[min(node.level, len(file.parents)) - 1] if node.level else root
            names = [f"{node.module or ''}.{name}" for name in ("", *(a.name for a in node.names))]
        else:
            continue
        for name in names:
            stem = base.joinpath(*name.split("."))
            for found in (Path(f"{stem}.py"), stem / "__init__.py"):
                is_ours = name.partition(".")[0] == "bbd_controller"
                if not is_ours and found.is_relative_to(within) and found.is_file():
                    yield found

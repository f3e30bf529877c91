"""A user's builder, or a Keras object, as plain data that changes when its behaviour can."""

import ast
import dis
import inspect
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Any

from kerasenti.settings.keras_objects import Blueprint
from kerasenti.support.digests import digest, file_digest

# Their code counts by name. Each run stores their versions.
_LIBRARIES = {"kerasenti", "keras", "tensorflow", "jax", "numpy", *sys.stdlib_module_names}
_INSTALLED = [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")]


class Fingerprinter:
    """Follows a builder to the functions, classes, values and modules that it uses.

    A function or a class counts by its bytecode, so editing a comment or another builder changes nothing.
    A module that is used as a whole counts by every file of its package, and of those that it imports.

    Attributes:
        packages: The top-level modules that were met and that pip did not install.
    """

    def __init__(self) -> None:
        self.packages: set[str] = set()
        self._followed: dict[int, Any] = {}
        self._read: set[str] = set()

    def describe(self, value: Any) -> Any:
        if isinstance(value, str | int | float | None):
            return value
        if isinstance(value, list | tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self.describe(item)) for item in value)
        if isinstance(value, Mapping):
            return {str(key): self.describe(item) for key, item in value.items()}
        if inspect.ismodule(value):
            return self._package(value.__name__)
        if (inner := _wrapped(value)) is not None:
            return self.describe(inner)
        name = getattr(value, "__name__", type(value).__name__)
        if id(value) in self._followed:
            return name
        is_code = inspect.isroutine(value) or isinstance(value, type)
        package = (getattr(value if is_code else type(value), "__module__", None) or "builtins").partition(
            "."
        )[0]
        if is_code and package in _LIBRARIES:
            return name
        self._followed[id(value)] = value  # Kept, so that its id is not used again.
        if package not in _LIBRARIES:
            self._files(package)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            members = {key: item for key, item in vars(value).items() if key != "__firstlineno__"}
            return self.describe([members, value.__bases__])
        return self.describe([type(value), _state(value, package in _LIBRARIES)])

    def _function(self, function: FunctionType) -> Any:
        codes = list(_codes(function.__code__))
        names = [name for code in codes for name in code.co_names]
        named = {name: function.__globals__[name] for name in names if name in function.__globals__}
        imports = (
            each for code in codes for each in dis.get_instructions(code) if each.opname == "IMPORT_NAME"
        )
        imported = [self._package(each.argval) for each in imports]
        # A relative import names a sibling, which is in the function's own package.
        if imported and (own := function.__globals__.get("__package__")):
            imported.append(self._package(own))
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        parts = [function.__code__, function.__defaults__, function.__kwdefaults__, named, enclosed, imported]
        return self.describe(parts)

    def _package(self, module: str) -> Any:
        package = module.partition(".")[0]
        if package in _LIBRARIES or package in self._read:
            return package
        self._read.add(package)
        files = self._files(package)
        imported = (
            sorted({name for file in files for name in _imports(file)}) if package in self.packages else []
        )
        return [list(map(file_digest, files)), list(map(self._package, imported))]

    def _files(self, package: str) -> list[Path]:
        """A top-level module's Python files. One that pip did not install is added to `packages`."""
        try:
            spec = None if package == "__main__" else find_spec(package)
        except ImportError, ValueError:
            return []
        if spec is None:
            return []
        folders = map(Path, spec.submodule_search_locations or [])
        files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
        if not files and spec.has_location:
            files = [Path(str(spec.origin))]
        if files and not any(files[0].is_relative_to(folder) for folder in _INSTALLED):
            self.packages.add(package)
        return files


def _wrapped(value: Any) -> Any:
    """What a wrapper holds, or None for any other value."""
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, value.co_consts]
    if isinstance(value, Blueprint):
        # Its fingerprint does not follow the functions that its own code calls.
        code = value.state if inspect.isroutine(value.state) else value.kind or type(value.state)
        return [value.fingerprint, code]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, cached_property):
        return [value.func]
    if hasattr(value, "tolist") and not isinstance(value, type):  # A NumPy number or array.
        return digest(value.tolist())
    return None


def _state(value: object, is_from_library: bool) -> Any:
    """What tells an object from others of its class."""
    if any(base.__module__.startswith("keras.") for base in type(value).__mro__):
        return Blueprint.of(value).fingerprint
    attributes = getattr(value, "__dict__", {})
    if is_from_library or not attributes:
        return [repr(value).partition(" at 0x")[0], attributes.get("__wrapped__")]
    return attributes


def _codes(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the functions and classes inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _imports(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module

"""The public surface of a Python package, by introspection. It is the same under every version of Python."""

import ast
import dataclasses
import enum
import importlib
import inspect
import pkgutil
import textwrap
import types
from collections.abc import Iterator
from typing import Annotated, Any, get_args, get_origin

from .surface import parameters


def of_package(name: str) -> Iterator[str]:
    package = importlib.import_module(name)
    for member, value in vars(package).items():
        if _is_public(member) and not inspect.ismodule(value):
            yield from _of_value(f"{name}.{member}", value)
    for module in pkgutil.iter_modules(getattr(package, "__path__", [])):
        if not module.name.startswith("_"):
            yield from of_package(f"{name}.{module.name}")


def _is_public(name: str) -> bool:
    return not name.startswith("_") or name == "__version__"


def _of_value(name: str, value: Any) -> Iterator[str]:
    if get_origin(value) is Annotated:
        yield f"{name}: {get_args(value)}"
    elif isinstance(value, types.UnionType):
        yield from (f"{name}: may be {member.__name__}" for member in get_args(value))
    elif isinstance(value, type):
        yield from _of_class(name, value)
    elif isinstance(value, property):
        yield f"{name}: attribute"
        yield from [f"{name}: settable"] * bool(value.fset)
    elif isinstance(value, classmethod | staticmethod):
        yield from _of_function(name, type(value).__name__, value.__func__)
    elif inspect.isfunction(value):
        yield from _of_function(name, "def", value)
    elif isinstance(value, int | float | str) and not name.endswith(("_VERSION", "__version__")):
        yield f"{name}: is {value!r}"
    else:
        yield f"{name}: attribute"


def _of_class(name: str, cls: type) -> Iterator[str]:
    yield f"{name}: class"
    package = name.partition(".")[0]
    ours = [base for base in cls.__mro__ if base.__module__.partition(".")[0] == package]
    for base in cls.__mro__[1:-1]:
        if base.__module__ == "builtins" or (base in ours and hasattr(importlib.import_module(package), base.__name__)):
            yield f"{name}: is a {base.__name__}"
    if issubclass(cls, enum.Enum):
        yield from (f"{name}.{key}: is {member.value!r}" for key, member in cls.__members__.items())
    members = {key: value for base in reversed(ours) for key, value in vars(base).items()}
    if "__required_keys__" in members:
        yield f"{name}: needs the keys {sorted(members['__required_keys__'])}"
    for key in filter(_is_public, (key for base in ours for key in inspect.get_annotations(base))):
        yield f"{name}.{key}: attribute"
        if dataclasses.is_dataclass(cls):
            # The value there is a default, which may change.
            members.pop(key, None)
    if dataclasses.is_dataclass(cls) and "_raw" in members:
        # Only the library makes a record, which grows with its C struct. `match` depends on the order.
        del members["__init__"]
        yield f"{name}: matches {parameters((key, True) for key in members['__match_args__'])}"
    for key, value in members.items():
        # Python writes special methods of its own into dataclasses and enums, and they vary with its version.
        is_special = key.endswith("__") and inspect.isfunction(value)
        is_written = is_special and value.__code__.co_filename in map(inspect.getfile, ours)
        is_constructor = is_special and key == "__init__" and not vars(cls).get("_is_protocol")
        if is_constructor and (value.__doc__ or "").startswith("Not public."):
            continue
        if (_is_public(key) and cls not in type(value).__mro__) or is_written or is_constructor:
            yield from _of_value(f"{name}.{key}", value)
    yield from (f"{name}.{key}: attribute" for base in ours for key in filter(_is_public, _set_by_constructor(base)))


def _set_by_constructor(cls: type) -> Iterator[str]:
    """An attribute that only instances have is found in the source."""
    constructor = vars(cls).get("__init__")
    if inspect.isfunction(constructor) and constructor.__code__.co_filename == inspect.getfile(cls):
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(constructor)))):
            match node:
                case ast.Attribute(ast.Name("self"), key, ast.Store()):
                    yield key


def _of_function(name: str, kind: str, function: Any) -> Iterator[str]:
    """A keyword has no place in the order, so an optional one is a line of its own."""
    positional, needed = [], []
    for each in inspect.signature(function).parameters.values():
        is_optional = each.default is not each.empty
        if each.kind is each.VAR_KEYWORD:
            yield f"{name}(**): {each.annotation}"
        elif each.kind is each.KEYWORD_ONLY and is_optional:
            yield f"{name}({each.name}=): optional keyword"
        elif each.kind is each.KEYWORD_ONLY:
            needed.append(f" {each.name}=")
        elif each.kind is each.VAR_POSITIONAL:
            positional.append(("*", True))
        else:
            positional.append((each.name + "/" * (each.kind is each.POSITIONAL_ONLY), is_optional))
    yield f"{name}: {kind}{''.join(sorted(needed))} {parameters(positional)}"

"""Checking a whole config against the signatures of the components that it names."""

import functools
import reprlib
from collections.abc import Callable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import pydantic

from gistnlp.config.lazy import MUST_EXIST, Eager, Lazy
from gistnlp.config.signatures import REQUIRED, parameters_of
from gistnlp.errors import ConfigurationError, suggest
from gistnlp.paths import is_missing
from gistnlp.plugins import find_component
from gistnlp.registry import Configurable, Registrable

T = TypeVar("T")


def parse(kind: Callable[..., T], config: Any, path: str = "", check_files: bool = True) -> Lazy[T]:
    """Check `config` and return the component that it describes, ready to construct.

    Args:
        kind: A registry such as `Model`, or any class with a typed constructor.
        config: The component's settings, or just its name.
        path: The dotted path of `config` inside a larger config, for error messages.
        check_files: Whether files that only training reads must exist.

    Raises:
        ConfigurationError: Listing every problem, each with its path.
    """
    walker = _Walker(check_files)
    component = walker.component(kind, config, path, has_parent=True)
    if component is None or walker.problems:
        count = len(walker.problems)
        heading = "The config has a problem:" if count == 1 else f"The config has {count} problems:"
        raise ConfigurationError("\n  ".join([heading, *walker.problems]))
    return component


class _Walker:
    """Checks a config against type annotations, and collects every problem instead of stopping at the first."""

    def __init__(self, check_files: bool) -> None:
        self.check_files = check_files
        self.problems: list[str] = []

    def report(self, path: str, problem: str) -> None:
        self.problems.append(f"{path or 'top level'}: {problem}")

    def component(self, kind: Any, config: Any, path: str, has_parent: bool) -> Lazy[Any] | None:
        is_registry = isinstance(kind, type) and issubclass(kind, Registrable)
        if is_registry and isinstance(config, str):
            config = {"type": config}
        if not isinstance(config, Mapping):
            self.report(path, f"expected an object, got {reprlib.repr(config)}.")
            return None
        config = dict(config)
        try:
            constructor = _choose(kind, config.pop("type", None)) if is_registry else kind
            parameters = parameters_of(constructor)
        except ConfigurationError as error:
            self.report(_join(path, "type"), str(error))
            return None
        arguments = {}
        for key, value in config.items():
            if key in parameters:
                arguments[parameters[key].name] = self.value(parameters[key].annotation, value, _join(path, key))
            else:
                keys = [name for name in parameters if name != "vocab"]
                self.report(_join(path, key), f"unknown key. {suggest(key, keys)}")
        for name, parameter in parameters.items():
            supplied = name == "vocab" or (has_parent and parameter.parent_key)
            if name not in config and parameter.default is REQUIRED and not supplied:
                self.report(_join(path, name), f"required, but missing. {parameter.meaning}".strip())
        lazy = Lazy(constructor, **arguments)
        lazy._path = path
        return lazy

    def value(self, annotation: Any, value: Any, path: str) -> Any:
        if not _holds_component(annotation):
            return self.leaf(annotation, value, path)
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return self.value(arguments[0], value, path)
        if origin in (Union, UnionType):
            if value is None and NoneType in arguments:
                return None
            if any(value in get_args(option) for option in arguments if get_origin(option) is Literal):
                return value
            options = list(filter(_holds_component, arguments))
            fitting = [option for option in options if (get_origin(option) is list) == isinstance(value, list)]
            return self.value((fitting or options)[0], value, path)
        if origin is Lazy:
            return self.component(arguments[0], value, path, has_parent=True)
        if origin is None:
            lazy = self.component(annotation, value, path, has_parent=False)
            return lazy and Eager(lazy)
        if issubclass(origin, Mapping) and isinstance(value, Mapping):
            return {key: self.value(arguments[1], item, _join(path, key)) for key, item in value.items()}
        if origin is tuple:
            if isinstance(value, list) and len(value) == len(arguments):
                pairs = enumerate(zip(arguments, value, strict=True))
                return tuple(self.value(kind, item, _join(path, index)) for index, (kind, item) in pairs)
            self.report(path, f"expected a list of {len(arguments)} entries, got {reprlib.repr(value)}.")
            return None
        if issubclass(origin, Sequence) and isinstance(value, list):
            return [self.value(arguments[0], item, _join(path, index)) for index, item in enumerate(value)]
        expected = "an object" if issubclass(origin, Mapping) else "a list"
        self.report(path, f"expected {expected}, got {reprlib.repr(value)}.")
        return None

    def leaf(self, annotation: Any, value: Any, path: str) -> Any:
        try:
            checked = _adapter(annotation).validate_python(value)
        except pydantic.ValidationError as error:
            reasons = dict.fromkeys(detail["msg"] for detail in error.errors())
            self.report(path, f"got {reprlib.repr(value)}. {'. Or: '.join(reasons)}.")
            return None
        if isinstance(value, bool) and not isinstance(checked, bool):
            self.report(path, f"got {str(value).lower()}, but expected a number.")
        for name in checked.values() if isinstance(checked, dict) else [checked]:
            if self.check_files and isinstance(name, str) and _names_file(annotation) and is_missing(name):
                self.report(path, f"no such file: {name}")
        return checked


def _choose(kind: type[Registrable], name: Any) -> Callable[..., Any]:
    name = kind.default_implementation if name is None else name
    if not isinstance(name, str):
        raise ConfigurationError(f"give the name of a {kind.__name__}: {', '.join(kind.list_available())}.")
    constructor = find_component(kind, name)
    if isinstance(constructor, type) and not issubclass(constructor, kind):
        raise ConfigurationError(f"{name!r} is not a kind of {kind.__name__}, which is needed here.")
    return constructor


def _holds_component(annotation: Any) -> bool:
    if get_origin(annotation) is None:
        return isinstance(annotation, type) and issubclass(annotation, Configurable)
    return get_origin(annotation) is Lazy or any(map(_holds_component, get_args(annotation)))


def _names_file(annotation: Any) -> bool:
    return annotation is MUST_EXIST or any(map(_names_file, get_args(annotation)))


@functools.cache
def _adapter(annotation: Any) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(annotation, config=pydantic.ConfigDict(arbitrary_types_allowed=True))


def _join(path: str, key: object) -> str:
    return f"{path}.{key}" if path else str(key)

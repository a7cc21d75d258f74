"""Reading a constructor's parameters: their types, defaults and documentation."""

import functools
import inspect
import keyword
import re
import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, get_args, get_origin

from gistnlp.errors import ConfigurationError

REQUIRED = inspect.Parameter.empty
"""The `default` of a parameter that has none."""


@dataclass(frozen=True)
class FromParent:
    """Marks a parameter, through `Annotated`, as one that the parent component passes down.

    `key` is the keyword that the parent gives to `Lazy.construct`.
    """

    key: str


@dataclass(frozen=True)
class Parameter:
    """One parameter of a constructor."""

    name: str
    annotation: Any
    default: Any
    meaning: str

    @property
    def parent_key(self) -> str | None:
        """The key under which a parent supplies this parameter. Any component may take `vocab`."""
        if get_origin(self.annotation) is Annotated:
            for mark in get_args(self.annotation):
                if isinstance(mark, FromParent):
                    return mark.key
        return "vocab" if self.name == "vocab" else None


@functools.cache
def parameters_of(constructor: Callable[..., Any]) -> dict[str, Parameter]:
    """The parameters of `constructor`, by config key. A class that takes `**kwargs` inherits its base's parameters."""
    if not isinstance(constructor, type):
        return _own_parameters(constructor, _meanings(constructor))
    owners = constructor.__mro__[:-1]
    meanings = {name: text for owner in reversed(owners) for name, text in _meanings(owner).items()}
    found: dict[str, Parameter] = {}
    for initializer in filter(None, (vars(owner).get("__init__") for owner in owners)):
        own = _own_parameters(initializer, meanings | _meanings(initializer))
        found |= {name: parameter for name, parameter in own.items() if name not in found and name != "self"}
        if inspect.getfullargspec(initializer).varkw is None:
            break
    return found


def _own_parameters(function: Callable[..., Any], meanings: dict[str, str]) -> dict[str, Parameter]:
    try:
        hints = typing.get_type_hints(function, include_extras=True)
    except NameError as error:
        raise ConfigurationError(f"the annotations of {function.__qualname__} cannot be read: {error}.") from error
    return {
        _config_key(name): Parameter(name, hints.get(name, Any), parameter.default, meanings.get(name, ""))
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }


def _config_key(name: str) -> str:
    """A parameter that is called `lambda_` only because Python reserves the word is `lambda` in a config."""
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name


def _meanings(documented: object) -> dict[str, str]:
    """The entries of a docstring's `Args:` section."""
    section = inspect.cleandoc(documented.__doc__ or "").partition("Args:\n")[2]
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", section, re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}

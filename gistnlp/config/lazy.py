"""Components whose construction is deferred until their parent knows their input sizes."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from gistnlp.config.signatures import REQUIRED, FromParent, Parameter, parameters_of
from gistnlp.errors import ConfigurationError

__all__ = ["FromParent", "InputDim", "InputFile", "Lazy"]

T_co = TypeVar("T_co", covariant=True)

MUST_EXIST = "a file that must exist"

InputDim = Annotated[int, FromParent("input_dim")]
"""Marks the parameter that holds a component's input dimension, whatever its name. The parent supplies it."""

InputFile = Annotated[str, MUST_EXIST]
"""A path or URL that training reads. It must exist when a config is checked, but not when an archive is loaded."""

# The vocabulary reaches every descendant of a model without each parent having to pass it on.
_vocabulary: ContextVar[object] = ContextVar("vocabulary", default=None)


class _LocatedError(ConfigurationError):
    """An error whose message already starts with its place in the config."""


class Lazy(Generic[T_co]):
    """A constructor and its checked arguments.

    Annotate a parameter as `Lazy[Seq2SeqEncoder]`, then call `construct(input_dim=...)` once the size
    is known. In Python, `Lazy(constructor, **arguments)` makes one.
    """

    def __init__(self, constructor: Callable[..., T_co], /, **arguments: Any) -> None:
        self._constructor = constructor
        self._arguments = arguments
        self._path = ""

    def construct(self, **supplied: Any) -> T_co:
        """Build the component. Supplied values are passed to the parameters that accept them; the rest are ignored."""
        supplied.setdefault("vocab", _vocabulary.get())
        token = _vocabulary.set(supplied["vocab"])
        try:
            arguments = {name: _build(value) for name, value in self._arguments.items()}
            for parameter in parameters_of(self._constructor).values():
                _supply(parameter, supplied, arguments)
            return self._constructor(**arguments)
        except _LocatedError:
            raise
        except ConfigurationError as error:
            raise _LocatedError(f"{self._path}: {error}" if self._path else str(error)) from error
        finally:
            _vocabulary.reset(token)

    def defining_modules(self) -> Iterator[str]:
        """The modules that define this component and those inside it."""
        yield self._constructor.__module__
        pending = list(self._arguments.values())
        while pending:
            value = pending.pop()
            if isinstance(value, Eager):
                pending.append(value.lazy)
            elif isinstance(value, Lazy):
                yield from value.defining_modules()
            elif isinstance(value, list | tuple | dict):
                pending.extend(value.values() if isinstance(value, dict) else value)


@dataclass(frozen=True)
class Eager:
    """An argument that is built just before the component that takes it."""

    lazy: Lazy[Any]


def _build(value: Any) -> Any:
    if isinstance(value, Eager):
        return value.lazy.construct()
    if type(value) in (list, tuple):
        return type(value)(map(_build, value))
    if type(value) is dict:
        return {key: _build(item) for key, item in value.items()}
    return value


def _supply(parameter: Parameter, supplied: dict[str, Any], arguments: dict[str, Any]) -> None:
    name = parameter.name
    value = supplied.get(parameter.parent_key or name)
    if value is None:
        if name not in arguments and parameter.default is REQUIRED:
            raise ConfigurationError(f"{name} is required.")
    elif name not in arguments:
        arguments[name] = value
    elif arguments[name] != value:
        raise ConfigurationError(
            f"{name} is {arguments[name]}, but it must be {value} here. Leave it out: it is inferred for you."
        )

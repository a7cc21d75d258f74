"""Names for components, so that a config can ask for them by `type`."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, ClassVar, TypeVar

from gistnlp.errors import ConfigurationError, suggest

_Component = TypeVar("_Component", bound=Callable[..., Any])

_REGISTRIES: dict[type["Registrable"], dict[str, Callable[..., Any]]] = {}

BUILT_INS: dict[str, Callable[[], object]] = {}
"""For a kind of component, a function that registers its built-in implementations. `gistnlp` itself fills this in."""


class Configurable:
    """A class that a config builds from its constructor's signature, with no `type` to choose."""


class Registrable(Configurable):
    """A kind of component. Each direct subclass has a registry of named implementations."""

    default_implementation: ClassVar[str | None] = None
    """The name that is used when a config gives no `type`."""

    @classmethod
    def register(
        cls, name: str, constructor: str | None = None, exist_ok: bool = False
    ) -> Callable[[_Component], _Component]:
        """Decorate a class, or a function that makes one, to give it a name.

        Args:
            name: What configs write as `type`.
            constructor: A class method to call in place of `__init__`.
            exist_ok: Replace a component that already has this name.
        """

        def add(component: _Component) -> _Component:
            registry = cls._registry()
            if name in registry and not exist_ok:
                raise ConfigurationError(
                    f"{cls.__name__} {name!r} is already registered by {registry[name].__module__}. "
                    "Choose another name, or pass exist_ok=True to replace it."
                )
            registry[name] = getattr(component, constructor) if constructor else component
            return component

        return add

    @classmethod
    def by_name(cls, name: str) -> Callable[..., Any]:
        """The constructor that is registered as `name`."""
        registry = cls._registry()
        if name not in registry:
            raise ConfigurationError(
                f"no {cls.__name__} is registered as {name!r}. {suggest(name, registry)} "
                "For a component of your own, pass --include-package."
            )
        return registry[name]

    @classmethod
    def list_available(cls) -> list[str]:
        """The registered names, sorted."""
        return sorted(cls._registry())

    @classmethod
    def registered(cls) -> Mapping[str, Callable[..., Any]]:
        """Each constructor, by name."""
        return MappingProxyType(cls._registry())

    @classmethod
    def _registry(cls) -> dict[str, Callable[..., Any]]:
        kind = next(base for base in cls.__mro__ if Registrable in base.__bases__)
        if register_built_ins := BUILT_INS.get(kind.__name__):
            register_built_ins()
        return _REGISTRIES.setdefault(kind, {})

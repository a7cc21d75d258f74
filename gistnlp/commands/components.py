"""`gistnlp components`."""

import argparse
import importlib
import json
import re
import textwrap
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from gistnlp.commands.options import Commands, add_command
from gistnlp.errors import ConfigurationError, suggest
from gistnlp.paths import bundled_archives
from gistnlp.plugins import import_listed_plugins

_PACKAGES = ("data", "data.preparers", "modules", "generation", "metrics", "training", "inference", "distillation")
_KIND_NAMES = {
    "Schedule": "trainer",
    "Seq2SeqEncoder": "seq2seq_encoder",
    "Seq2VecEncoder": "seq2vec_encoder",
    "Experiment": "config",
}


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "components", "list what is registered, with its settings", _run)
    parser.add_argument("kind", nargs="?", metavar="KIND", help="a kind of component, such as model")
    parser.add_argument("name", nargs="?", metavar="NAME", help="one component of that kind, such as seq2seq")


def catalogue() -> dict[str, dict[str, Callable[..., Any]]]:
    """Every kind's constructors by name. A kind without a `type` has one, whose name is empty."""
    from gistnlp.config import Registrable
    from gistnlp.registry import Configurable
    from gistnlp.training.experiment import Experiment
    from gistnlp.training.schedule import Stage

    for package in _PACKAGES:
        importlib.import_module(f"gistnlp.{package}")
    kinds = {
        _kind_name(kind): {name: kind.by_name(name) for name in kind.list_available()}
        for kind in Registrable.__subclasses__()
        if not kind.__name__.startswith("_")
    }
    plain = [Experiment, Stage, *(kind for kind in Configurable.__subclasses__() if kind is not Registrable)]
    for kind in plain:
        kinds[_kind_name(kind)] = {"": kind}
    return dict(sorted(kinds.items()))


def _run(arguments: argparse.Namespace) -> None:
    kinds = catalogue()
    if arguments.kind is None:
        for kind, components in kinds.items():
            print(f"{kind:<26}{', '.join(components) or '(takes no type)'}")
        print(f"\nTrained models, which may stand wherever an archive does: {', '.join(bundled_archives())}")
        return
    kind = arguments.kind.lower().replace("-", "_")
    if kind not in kinds or (arguments.name and arguments.name not in kinds[kind]):
        import_listed_plugins()
        kinds = catalogue()
    if kind not in kinds:
        raise ConfigurationError(f"There is no kind of component called {arguments.kind!r}. {suggest(kind, kinds)}")
    components, name = kinds[kind], arguments.name or ""
    if name in components:
        _describe(components[name])
    elif name:
        raise ConfigurationError(f"No {kind} is registered as {name!r}. {suggest(name, filter(None, components))}")
    else:
        for name, constructor in components.items():
            print(f"{name:<{max(map(len, components)) + 2}}{_description(constructor).partition(chr(10))[0]}")


def _description(constructor: Callable[..., Any]) -> str:
    import inspect

    return inspect.cleandoc(constructor.__doc__ or "").partition("Args:")[0].strip()


def _describe(constructor: Callable[..., Any]) -> None:
    from gistnlp.config import REQUIRED, parameters_of

    print(_description(constructor), end="\n\n")
    for name, parameter in parameters_of(constructor).items():
        if name == "vocab":
            continue
        if parameter.parent_key:
            default = "supplied for you"
        elif parameter.default is REQUIRED:
            default = "required"
        else:
            default = f"default {json.dumps(parameter.default, default=str)}"
        print(f"{name}: {_type_name(parameter.annotation)}, {default}")
        if parameter.meaning:
            print(textwrap.fill(parameter.meaning, 100, initial_indent="    ", subsequent_indent="    "))


def _kind_name(kind: type) -> str:
    return _KIND_NAMES.get(kind.__name__) or re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind.__name__).lower()


def _type_name(annotation: Any) -> str:
    from gistnlp.config import Lazy

    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Lazy):
        return _type_name(arguments[0])
    if origin is Literal:
        return " | ".join(map(json.dumps, arguments))
    if origin in (Union, UnionType):
        return " | ".join(map(_type_name, arguments))
    if origin:
        return f"{_type_name(origin).replace('sequence', 'list')}[{', '.join(map(_type_name, arguments))}]"
    if annotation is NoneType:
        return "null"
    return _kind_name(annotation) if isinstance(annotation, type) else str(annotation)

"""Prints a version's public names, arguments, config keys and flags, one a line.

To record a release, run this file with that release on PYTHONPATH, and keep the output as interface.txt.
"""

import argparse
import importlib
import inspect
import pkgutil
from unittest import mock

import gistnlp
from gistnlp.commands import main

EXTRAS = ("integrations", "serving")


def interface():
    names = [one.name for one in pkgutil.walk_packages(gistnlp.__path__, "gistnlp.")]
    modules = [importlib.import_module(name) for name in names if "._" not in name and name.split(".")[1] not in EXTRAS]
    lines = []
    for module in [gistnlp, *modules]:
        for name in getattr(module, "__all__", ()):
            lines += described(f"{module.__name__}.{name}", getattr(module, name))
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit) as parse:
        try:
            main(["--help"])
        except SystemExit:
            lines += flags(parse.call_args.args[0])
    return sorted(set(lines))


def described(name, thing):
    yield name + parameters(thing)
    if not inspect.isclass(thing):
        return
    for owner in filter(is_ours, thing.__mro__):
        for member in {*vars(owner), *vars(owner).get("__annotations__", ())}:
            if not member.startswith("_"):
                yield f"{name}.{member}{parameters(getattr(thing, member, None))}"
    if any(base.__name__ == "Registrable" for base in thing.__bases__):
        for key in thing.list_available():
            yield f"{thing.__name__}:{key}{parameters(thing.by_name(key))}"


def is_ours(thing):
    return str(getattr(thing, "__module__", "")).startswith("gistnlp")


def parameters(thing):
    """Such as ` a b= *c=`: `=` marks a default, and `*` an argument that must be named."""
    if not (callable(thing) and is_ours(thing)) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return ""
    marks = {"KEYWORD_ONLY": "*", "VAR_POSITIONAL": "...", "VAR_KEYWORD": "..."}
    return "".join(
        f" {marks.get(one.kind.name, '')}{one.name}{'' if one.default is one.empty else '='}"
        for one in inspect.signature(thing).parameters.values()
        if not one.name.startswith("_")
    )


def flags(parser):
    command = parser.prog.replace(" ", "/")
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for child in action.choices.values():
                yield from flags(child)
            continue
        for flag in action.option_strings or [action.dest]:
            yield from (f"{command}:{flag}{value}" for value in ["", *(f"={one}" for one in action.choices or ())])


if __name__ == "__main__":
    print(*interface(), sep="\n")

"""The API reference is generated from docstrings, so every public module, class and function needs one."""

import ast

import pytest

from docs.generated_pages import public_modules
from tests.support import ROOT


def parsed(module):
    path = ROOT.joinpath(*module.split("."))
    return ast.parse((path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes())


def definition(module, name):
    """The class or function that a name stands for, or None. It reads the source, so that no extra is needed."""
    for node in ast.walk(parsed(module)):
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) and node.name == name:
            return node
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            if (alias.asname or alias.name) == name and node.module.startswith("gistnlp"):
                return definition(node.module, alias.name)
    return None


@pytest.mark.parametrize("module", public_modules())
def test_public_classes_and_functions_have_docstrings(module):
    tree = parsed(module)
    (names,) = (node.value for node in tree.body if ast.unparse(node).startswith("__all__ = "))
    nodes = {module: tree} | {name: definition(module, name) for name in ast.literal_eval(names)}
    assert [name for name, node in nodes.items() if node and not ast.get_docstring(node)] == []


def test_names_are_followed_to_their_definitions():
    assert {"gistnlp", "gistnlp.data.preparers", "gistnlp.integrations.langchain"} <= set(public_modules())
    assert "gistnlp.config.lazy" not in public_modules()
    assert isinstance(definition("gistnlp", "Gist"), ast.ClassDef)
    assert isinstance(definition("gistnlp", "train"), ast.FunctionDef)

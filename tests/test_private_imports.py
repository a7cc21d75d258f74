"""A lint rule: a private module or name of gistnlp is imported only from inside what holds it."""

import ast
import importlib.util

import pytest

from tests.support import ROOT


def violations(source, module, package):
    """The private imports in the source of `module`, as dotted names."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            targets = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            targets = [f"{base}.{alias.name}" for alias in node.names]
        else:
            continue
        for target in targets:
            parts = target.split(".")
            private = [index for index, part in enumerate(parts) if part.startswith("_") and not part.endswith("__")]
            if parts[0] == "gistnlp" and private and module.split(".")[: private[0]] != parts[: private[0]]:
                yield target


@pytest.mark.parametrize("folder", ["gistnlp", "benchmarks"])
def test_private_imports_stay_inside_their_package(folder):
    paths = [path.relative_to(ROOT) for path in (ROOT / folder).rglob("*.py")]
    found = [
        f"{path}: {target}"
        for path in paths
        for target in violations(
            (ROOT / path).read_bytes(), ".".join(path.with_suffix("").parts), ".".join(path.parent.parts)
        )
    ]
    assert paths
    assert found == [], "Export these from their package's __init__.py, and import them from there."


@pytest.mark.parametrize(
    ("module", "source", "is_violation"),
    [
        ("gistnlp.models._a", "from gistnlp.data._fields import Text", True),
        ("gistnlp.models._a", "from gistnlp.data import _fields", True),
        ("gistnlp.models._a", "def later():\n    import gistnlp.data._fields", True),
        ("gistnlp.models._a", "from ..data._fields import Text", True),
        ("gistnlp.models._a", "from gistnlp.archive import _MEMBERS", True),
        ("gistnlp.model", "from gistnlp.models._tagger import SimpleTagger", True),
        ("gistnlp.data._a", "from gistnlp.data.readers._labelled import read", True),
        ("benchmarks.speed", "from gistnlp._spacy import make_gist", True),
        ("gistnlp.data.readers._a", "from gistnlp.data._fields import Text", False),
        ("gistnlp.models._a", "from gistnlp.data.hub import Subwords", False),
        ("benchmarks.speed", "from gistnlp import __version__\nfrom _speed import common", False),
    ],
)
def test_the_rule_catches_each_spelling(module, source, is_violation):
    assert bool(list(violations(source, module, module.rpartition(".")[0]))) == is_violation

from pathlib import Path

import pytest

from gistnlp.config import InputDim, InputFile, Lazy, Registrable, load_config, parse
from gistnlp.errors import ConfigurationError


class Part(Registrable):
    pass


@Part.register("leaf")
class Leaf(Part):
    def __init__(self, width: InputDim, flag: bool = True, count: int = 0, code: str = "", vocab=None):
        self.values = (width, flag, count, code)
        self.vocab = vocab


@Part.register("wider")
class Wider(Leaf):
    def __init__(self, extra: float = 0.0, **kwargs):
        super().__init__(**kwargs)
        self.extra = extra


@Part.register("tree")
class Tree(Part):
    def __init__(
        self,
        child: Lazy[Part],
        others: list[Part] = (),
        named: dict[str, Part] | None = None,
        file: InputFile | None = None,
    ):
        self.child, self.others, self.named = child.construct(input_dim=7), others, named


def test_parents_pass_sizes_and_the_vocabulary_down():
    leaf = {"type": "wider", "width": 2, "extra": 1}
    config = {"type": "tree", "child": "leaf", "others": [leaf], "named": {"a": leaf}}
    tree = parse(Part, config).construct(vocab="words")
    assert tree.child.values[0] == 7
    assert (tree.child.vocab, tree.others[0].vocab, tree.named["a"].extra) == ("words", "words", 1.0)


def test_a_given_size_is_checked():
    assert parse(Part, {"type": "tree", "child": {"type": "leaf", "width": 7}}).construct().child.values[0] == 7
    with pytest.raises(ConfigurationError, match=r"^model\.child: width is 8, but it must be 7"):
        parse(Part, {"type": "tree", "child": {"type": "leaf", "width": 8}}, "model").construct()


def test_every_problem_is_listed_with_its_path():
    config = {
        "type": "tree",
        "child": {"type": "leaf", "cuont": 1, "code": 7, "count": True},
        "others": [{"type": "laef"}, {"type": "leaf"}, {}],
        "named": [],
        "file": "absent.txt",
    }
    with pytest.raises(ConfigurationError) as caught:
        parse(Part, config)
    for expected in [
        "8 problems",
        "child.cuont: unknown key. Did you mean 'count'?",
        "child.code: got 7",
        "child.count: got true",
        "others.0.type: no Part is registered as 'laef'. Did you mean 'leaf'?",
        "others.1.width: required",
        "others.2.type: give the name of a Part: leaf, tree, wider",
        "named: expected an object",
        "file: no such file: absent.txt",
    ]:
        assert expected in str(caught.value)


def test_environment_values_are_converted_by_declared_type(monkeypatch):
    for name, value in {"FLAG": "false", "COUNT": "3", "CODE": "007"}.items():
        monkeypatch.setenv(name, value)
    Path("c.jsonnet").write_text(
        "{type: 'leaf', width: std.extVar('CODE'), flag: std.extVar('FLAG'),"
        " count: std.extVar('COUNT'), code: std.extVar('CODE')}"
    )
    assert parse(Part, load_config("c.jsonnet")).construct().values == (7, False, 3, "007")


def test_a_name_is_not_taken_over_silently():
    with pytest.raises(ConfigurationError, match="already registered"):
        Part.register("leaf")(Tree)
    assert Part.by_name("leaf") is Leaf

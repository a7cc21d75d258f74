"""Every name, argument, config key and flag of the last release is still there."""

from pathlib import Path

import pytest

from tests.released.interface import interface


def still_works(old, new):
    """Whether every call that the `old` parameters allowed is allowed by the `new` ones, and means the same."""
    if sum(one.startswith("...") for one in new) == 2:  # It passes them on, and its own tests call it.
        return True
    old, new = ([one for one in part if not one.startswith("...")] for part in (old, new))
    positional = [one.rstrip("=") for one in old if not one.startswith("*")]
    required, now_required = ({one.lstrip("*") for one in part if not one.endswith("=")} for part in (old, new))
    return (
        positional == [one.rstrip("=") for one in new[: len(positional)]]
        and {one.strip("*=") for one in old} <= {one.strip("*=") for one in new}
        and now_required <= required
    )


@pytest.mark.parametrize(
    ("new", "works"),
    [("a b= c=", True), ("a= b= *c=", True), ("a", False), ("a b", False), ("a c= b=", False), ("a *b=", False)],
)
def test_the_comparison(new, works):
    assert still_works(["a", "b="], new.split()) == works


def test_the_released_interface_is_kept():
    current = {name: parameters for name, *parameters in map(str.split, interface())}
    released = Path(__file__).with_name("interface.txt").read_text().splitlines()
    broken = [
        f"{name} {old} is now {current.get(name, 'missing')}"
        for name, *old in map(str.split, released)
        if name not in current or not still_works(old, current[name])
    ]
    assert len(released) > 500
    assert not broken, "\n".join(broken)

"""The rules of `.gitignore` and its like."""

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_FILES = (".git/info/exclude", ".gitignore", ".ignore", ".rgignore")
"""A later file overrules an earlier one, and a deeper folder's overrules its parents'."""


class _Rule(NamedTuple):
    folder: str
    regex: re.Pattern[str]
    for_folders: bool
    excludes: bool

    def matches(self, path: str, is_folder: bool) -> bool:
        name = path.removeprefix(self.folder) + "/" * (is_folder and self.for_folders)
        # pathspec also matches what is inside a matching folder, whose slash it then captures. Git does not.
        return any(not one.lastindex or one.end(one.lastindex) == len(name) for one in self.regex.finditer(name))


@dataclass(frozen=True)
class IgnoreRules:
    """The patterns that apply in one folder, the strongest first."""

    rules: tuple[_Rule, ...] = ()

    @classmethod
    def above(cls, folder: str) -> "IgnoreRules":
        """The rules that a folder inherits from its Git repository. One that is itself ignored inherits none."""
        rules, chain = cls(), [Path(folder), *Path(folder).parents]
        top = next((index for index, one in enumerate(chain) if os.path.exists(one / ".git")), None)
        if top is None:
            return rules
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
        rules = rules._with(str(chain[top]), str(settings / "git" / "ignore"))
        for parent in chain[top:0:-1]:
            rules = rules.inside(str(parent))
        return cls() if top and rules.ignores(str(chain[0]), is_folder=True) else rules

    def inside(self, folder: str) -> "IgnoreRules":
        """These rules, and those of a folder's own files."""
        return self._with(folder, *(os.path.join(folder, name) for name in _FILES))

    def ignores(self, path: str, is_folder: bool) -> bool:
        """Whether the file or folder at an absolute path is to be left out."""
        rule = next((rule for rule in self.rules if rule.matches(path, is_folder)), None)
        return rule.excludes if rule else is_folder and os.path.basename(path) == "node_modules"

    def _with(self, folder: str, *files: str) -> "IgnoreRules":
        texts = [Path(file).read_text("utf-8-sig", "replace") for file in files if os.path.isfile(file)]
        if not texts:
            return self
        from pathspec import GitIgnoreSpec

        rules = []
        for line in "\n".join(texts).splitlines():
            with contextlib.suppress(ValueError, re.error):  # Git skips a malformed pattern too.
                for one in GitIgnoreSpec.from_lines([line]).patterns:
                    if one.regex:
                        for_folders = line.rstrip().endswith("/")
                        rules.append(_Rule(os.path.join(folder, ""), one.regex, for_folders, bool(one.include)))
        return IgnoreRules((*reversed(rules), *self.rules))

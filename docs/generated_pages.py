"""An MkDocs hook that adds the home page and the API reference to the site. They are never written into docs/."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def public_modules() -> list[str]:
    """The modules that define `__all__` and have no leading underscore in their dotted name."""
    names = (
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for path in (ROOT / "gistnlp").rglob("*.py")
        if b"\n__all__ = " in path.read_bytes()
    )
    return sorted(name for name in names if "._" not in name)


def on_files(files, config):
    from mkdocs.structure.files import File

    pages = {f"reference/{name}.md": f"# {name}\n\n::: {name}\n" for name in public_modules()}
    for source, page in {"README.md": "index.md", "CONTRIBUTING.md": "CONTRIBUTING.md", "LICENSE": "LICENSE"}.items():
        pages[page] = (ROOT / source).read_text(encoding="utf-8").replace("](docs/", "](")
    for page, content in pages.items():
        files.append(File.generated(config, page, content=content))
    return files

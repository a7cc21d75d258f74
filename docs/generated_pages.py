"""An MkDocs hook that adds the README, the changelog and the API reference to the site, without writing into docs/."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SECTIONS = ["Guides", "Reference", "Benchmarks", "Api"]


def public_modules() -> list[str]:
    """The modules that define `__all__`, except a file that its subpackage re-exports."""
    names = []
    for path in (ROOT / "gistnlp").rglob("*.py"):
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        if b"\n__all__ = " in path.read_bytes():
            package = path.with_name("__init__.py").read_text(encoding="utf-8")
            if path.stem == "__init__" or name.count(".") < 2 or f"from {name} import" not in package:
                names.append(name)
    return sorted(names)


def on_files(files, config):
    from mkdocs.structure.files import File

    pages = {f"api/{name}.md": f"# {name}\n\n::: {name}\n" for name in public_modules()}
    for source in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE"):
        page = "index.md" if source == "README.md" else source
        pages[page] = (ROOT / source).read_text(encoding="utf-8").replace("](docs/", "](")
    for page, content in pages.items():
        files.append(File.generated(config, page, content=content))
    return files


def on_nav(nav, config, files):
    """Order the sections as the README does. MkDocs finds their pages, so a new page needs no entry in mkdocs.yml."""
    nav.items.sort(key=lambda item: SECTIONS.index(item.title) if item.title in SECTIONS else -1)
    for item in nav.items:
        if item.title == "Api":
            item.title = "Python API"
    return nav

"""Uploading an archive to the Hugging Face hub, with a model card."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from gistnlp.archive import (
    ARCHIVE_NAME,
    CONFIG,
    META,
    find_archive,
    load_archive,
    read_members,
    write_members,
)
from gistnlp.display import format_metric
from gistnlp.errors import ConfigurationError, UserError
from gistnlp.paths import StrPath


def push(archive: StrPath, repository: str, *, public: bool = False, license: str | None = None) -> str:
    """Upload a model, and return the `hf://` name that loads it. The token is that of `hf auth login` or `HF_TOKEN`.

    The uploaded config names each data file without its folder or URL, and has no callbacks.

    Args:
        archive: A run folder, whose scores then go into the model card, or a `model.tar.gz`.
        repository: `OWNER/NAME`. It is made if it is new.
        public: Let anyone download the model. Without this, a repository that is already public is refused.
        license: The model card's licence, such as `mit`.
    """
    import huggingface_hub

    from gistnlp.downloads import HUB_MODEL

    repository = repository.removeprefix("hf://")
    if "@" in repository or not HUB_MODEL.fullmatch(name := f"hf://{repository}"):
        raise ConfigurationError(f"{repository!r} is not a repository's name. Write it as OWNER/NAME.")
    load_archive(archive, cuda_device=-1)  # What cannot be opened is not uploaded.
    members = read_members(path := find_archive(archive))
    config = _without_private_parts(json.loads(members[CONFIG]))
    scores = path.with_name("metrics.json")
    metrics = json.loads(scores.read_bytes()) if path.name == ARCHIVE_NAME and scores.is_file() else {}
    with tempfile.TemporaryDirectory() as folder:
        write_members(Path(folder, ARCHIVE_NAME), members | {CONFIG: json.dumps(config, indent=1).encode()}, True)
        card = model_card(name, config, json.loads(members[META])["plugins"], metrics, license)
        Path(folder, "README.md").write_text(card, encoding="utf-8")
        hub = huggingface_hub.HfApi()
        try:
            hub.create_repo(repository, private=not public, exist_ok=True)
            if (is_private := bool(hub.model_info(repository).private)) == public:
                state = "private. Make it public, or leave out --public" if is_private else "public. Pass --public"
                raise ConfigurationError(f"{repository} exists, and is {state}.")
            hub.upload_folder(repo_id=repository, folder_path=folder, commit_message="Upload a gistnlp model")
        except UserError:
            raise
        except Exception as error:  # The hub's client raises those of its HTTP library too.
            raise UserError(f"Could not upload to {repository}: {error}\nCheck `hf auth login` or HF_TOKEN.") from error
    return name


def _without_private_parts(config: dict[str, Any]) -> dict[str, Any]:
    for key in ("train_data_path", "validation_data_path", "test_data_path"):
        if isinstance(config.get(key), str) and not config[key].startswith(("sample:", "hf://")):
            config[key] = re.split(r"[/\\]", config[key].partition("?")[0].rstrip("/\\"))[-1]
    config.get("trainer", {}).pop("callbacks", None)
    return config


def model_card(
    name: str, config: dict[str, Any], plugins: list[str], metrics: dict[str, Any], license: str | None
) -> str:
    """The README of a repository: how to load the model, its scores and its config."""
    kind, flags = config["model"]["type"], "".join(f" --include-package {plugin}" for plugin in plugins)
    header = {"library_name": "gistnlp", "tags": ["gistnlp", kind]} | ({"license": license} if license else {})
    rows = [
        f"| {split} | {key.removeprefix(prefix)} | {format_metric(key, value)} |"
        for split, prefix in (("validation", "best_validation_"), ("test", "test_"))
        for key, value in metrics.items()
        if key.startswith(prefix)
    ]
    scores = ["## Scores", "Fractions are shown times 100.", "| Split | Metric | Value |\n| --- | --- | --- |"]
    parts = [
        "\n".join(["---", *(f"{key}: {json.dumps(value)}" for key, value in header.items()), "---"]),
        f"# {name.rpartition('/')[2]}",
        f"A `{kind}` model that gistnlp trained on `{config.get('train_data_path')}`.",
        f"```sh\ngistnlp predict {name} records.jsonl{flags}\n```",
        *([f"It needs the code of {', '.join(plugins)}, which is not in this repository."] if plugins else []),
        *([*scores[:2], "\n".join([scores[2], *rows])] if rows else []),
        f"## Config\n\n```json\n{json.dumps(config, indent=2)}\n```",
    ]
    return "\n\n".join(parts) + "\n"

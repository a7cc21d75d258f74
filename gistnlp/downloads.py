"""Fetching through cached-path, with what it lacks: a timeout, progress in logs, and the file's own name."""

import io
import math
import os
import re
import shutil
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

import cached_path
import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from gistnlp.progress import Progress

TIMEOUT_SECONDS = 30.0
"""How long a server may be silent."""

HUB_MODEL = re.compile(r"hf://(?P<repo_id>(?!datasets/)[\w.-]+/[\w.-]+)(?:@(?P<revision>[\w./-]+))?")
"""A repository of the Hugging Face hub, which stands for the archive that `gistnlp push` put there."""

_RETRIES = Retry(
    total=2, read=0, backoff_factor=0.5, status_forcelist=(502, 503, 504), respect_retry_after_header=False
)
_MEGABYTE = 1_000_000
_MAX_NAME_CHARACTERS = 60


class _UnavailableError(OSError):
    """The server cannot answer now. cached-path then uses its latest copy."""


class _HttpClient(cached_path.SchemeClient):  # type: ignore[misc]  # cached-path has no annotations.
    scheme = ("http", "https")
    recoverable_errors = (_UnavailableError,)

    def __init__(self, resource: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(resource)
        self._session = requests.Session()
        self._session.headers.update(headers or {})
        for prefix in ("http://", "https://"):
            self._session.mount(prefix, HTTPAdapter(max_retries=_RETRIES))

    def get_etag(self) -> str | None:
        return self._head.headers.get("ETag")

    def get_size(self) -> int | None:
        length = self._head.headers.get("Content-Length", "")
        return int(length) if length.isdecimal() else None

    def get_resource(self, temp_file: io.BufferedWriter) -> None:
        megabytes = math.ceil((self.get_size() or 0) / _MEGABYTE) or None
        title = f"Downloading {_file_name(self.resource)}"
        with self._session, self._request("GET") as response, Progress(title, megabytes, "MB") as progress:
            for chunk in response.iter_content(_MEGABYTE):
                temp_file.write(chunk)
                progress.advance(1)

    @cached_property
    def _head(self) -> requests.Response:
        with self._session:
            return self._request("HEAD")

    def _request(self, method: str) -> requests.Response:
        try:
            response = self._session.request(method, self.resource, stream=method == "GET", timeout=TIMEOUT_SECONDS)
        except (requests.ConnectionError, requests.Timeout, requests.exceptions.RetryError) as error:
            raise _UnavailableError(error) from error
        if not response.ok:
            response.close()
            status = response.status_code
            kind = FileNotFoundError if status == 404 else _UnavailableError if status in (429, 500) else OSError
            raise kind(f"the server answered {status} {response.reason}.")
        return response


cached_path.add_scheme_client(_HttpClient)


def fetch(name: str, folder: Path, unpack: bool) -> Path:
    """The local copy of a URL or of an archive's member. cached-path keeps it in `folder`."""
    if repository := HUB_MODEL.fullmatch(name):
        import huggingface_hub

        return Path(huggingface_hub.hf_hub_download(filename="model.tar.gz", **repository.groupdict()))
    path = Path(cached_path.cached_path(name, folder, extract_archive=unpack, quiet=True))
    if path.parent != folder or not path.is_file() or not _file_name(name):
        return path
    # cached-path names a file by a hash, and readers tell a format by the name.
    named = folder / "named" / path.name / _file_name(name)
    if not named.exists() or named.stat().st_mtime_ns != path.stat().st_mtime_ns:
        named.parent.mkdir(parents=True, exist_ok=True)
        link = named.with_name(f".{os.getpid()}")
        try:
            try:
                link.hardlink_to(path)
            except OSError:  # Some file systems have no hard links.
                shutil.copy2(path, link)
            link.replace(named)
        finally:
            link.unlink(missing_ok=True)
    return named


def _file_name(url: str) -> str:
    """The last part of a URL's path, as a name that every file system takes."""
    name = unquote(urlsplit(url).path.rpartition("/")[2])
    return re.sub(r"[^\w.+ -]", "_", name)[-_MAX_NAME_CHARACTERS:].strip(". ")

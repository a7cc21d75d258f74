"""An exported detector: one ONNX file, whose metadata holds a description in JSON and ends in a checksum."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

from gistnlp.errors import ArchiveError, ConfigurationError
from gistnlp.gist.scoring.network import OnnxNetwork

FORMAT_VERSION = 1

_DESCRIPTION_KEY, _CHECKSUM_KEY = "gistnlp", "gistnlp_crc32"
_CHECKSUM_LENGTH = 8
# ONNX external data is named under this key. Its bytes appear unbroken in the file however the protobuf is nested or
# encoded, so a file that lacks them cannot make ONNX Runtime read another file.
_EXTERNAL_KEY = "location"


def described_file(network: bytes, kind: str, description: Mapping[str, Any]) -> bytes:
    """Append a detector's description and a checksum to a serialised ONNX model. It needs the `onnx` package."""
    import onnx

    if _EXTERNAL_KEY.encode() in network:
        raise ConfigurationError(f"The network has external data, or a part with {_EXTERNAL_KEY!r} in its name.")
    text = json.dumps({"format_version": FORMAT_VERSION, "kind": kind, **description}, separators=(",", ":"))
    metadata = onnx.ModelProto()
    metadata.metadata_props.add(key=_DESCRIPTION_KEY, value=text.replace(_EXTERNAL_KEY, "\\u006cocation"))
    metadata.metadata_props.add(key=_CHECKSUM_KEY, value="0" * _CHECKSUM_LENGTH)
    contents = network + metadata.SerializeToString()  # Concatenated protobuf messages are parsed as one.
    return contents[:-_CHECKSUM_LENGTH] + _checksum(contents)


def read_file(contents: bytes, name: str) -> tuple[dict[str, Any], OnnxNetwork]:
    """The description and the network in an exported file."""
    remedy = "Write it with `gistnlp export`."
    if not contents.startswith(b"\x08"):  # The tag of ONNX's first field.
        raise ArchiveError(f"{name} is not a detector: it is neither a model.tar.gz nor a file from `gistnlp export`.")
    if _CHECKSUM_KEY.encode() not in contents[-64:]:
        raise ArchiveError(f"{name} is cut off, or is an ONNX model with no gistnlp description. {remedy}")
    if contents[-_CHECKSUM_LENGTH:] != _checksum(contents):
        raise ArchiveError(f"{name} is damaged: it has changed since it was exported. Copy or export it again.")
    if _EXTERNAL_KEY.encode() in contents:
        raise ArchiveError(f"{name} refers to other files (ONNX external data), which a detector may not. {remedy}")
    try:
        network = OnnxNetwork(contents)
        description = json.loads(network.metadata[_DESCRIPTION_KEY])
        is_newer = description["format_version"] > FORMAT_VERSION
    except Exception as error:  # ONNX Runtime's exceptions have no common base.
        raise ArchiveError(
            f"{name} cannot be loaded: {error} If it is newer, upgrade gistnlp and onnxruntime."
        ) from error
    if is_newer:
        raise ArchiveError(
            f"{name} has format version {description['format_version']}; this gistnlp reads up to {FORMAT_VERSION}. "
            "Upgrade it."
        )
    return description, network


def description_in(contents: bytes) -> dict[str, Any]:
    """The description in a file that is known to be sound, without the time that loading its network takes."""
    start = contents.rindex(b'{"format_version":')
    return dict(json.loads(contents[start : contents.rindex(b"}", 0, contents.rindex(_CHECKSUM_KEY.encode()) - 3) + 1]))


def _checksum(contents: bytes) -> bytes:
    return b"%08x" % zlib.crc32(memoryview(contents)[:-_CHECKSUM_LENGTH])

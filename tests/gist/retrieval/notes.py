"""A folder to search, and where the answers to some questions stand in it."""

import os
from pathlib import Path

NOTES = {
    "mill.txt": "The mill ground barley.\n\nThe fire was in 1911.\n",
    "shop.md": "# Returns\n\nKeep the receipt.\n\n## Money\n\nWe are quick.\nA refund takes nine days.\n",
    "bank.txt": "The interest is 4 percent.",
    "mac.txt": "Villages\r\rOstley has a green.\r\rWendham was founded in 1650.\r",
    "call.vtt": "WEBVTT\n\n00:01.000 --> 00:03.000\nHello there.\n\n01:05.000 --> 01:09.000\nThe launch is in June.\n",
}
PLACES = [
    ("When was the fire?", "mill.txt, line 3"),
    ("What is the interest?", "bank.txt, line 1"),
    ("How long do refunds take?", "shop.md, line 8"),
    ("When was Wendham founded?", "mac.txt, line 5"),
    ("When is the launch?", "call.vtt, 0:01:05"),
]


def write(files, folder="notes"):
    """Files that were last changed long ago."""
    Path(folder).mkdir(exist_ok=True)
    for name, text in files.items():
        Path(folder, name).write_bytes(text if isinstance(text, bytes) else text.encode())
        os.utime(Path(folder, name), (1e9, 1e9))

"""The style sheets, the scripts and the icon. Each kind is served as one file, which a browser may keep."""

from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).with_name("static")


class Asset(NamedTuple):
    """Its address changes with its content, so a kept copy is never out of date."""

    address: str
    media_type: str
    content: bytes


def _joined(media_type: str, *names: str) -> Asset:
    content = b"\n".join((_FOLDER / name).read_bytes() for name in names)
    return Asset(f"/static/{sha256(content).hexdigest()[:12]}{Path(names[0]).suffix}", media_type, content)


ASSETS = {
    "icon": _joined("image/svg+xml", "icon.svg"),
    "style": _joined("text/css", "frame.css", "lists.css", "session.css", "project.css"),
    "first_script": _joined("text/javascript", "theme.js"),
    "script": _joined("text/javascript", "parts.js", "controls.js", "passage.js", "session.js"),
}

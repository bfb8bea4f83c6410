"""A process's time zone, in a form that another process can use. Standard library only."""

import os
import re
import sys
from contextlib import suppress

_SYSTEM_ZONE = "/etc/localtime"
_FOLDERS = ("/usr/share/zoneinfo", "/usr/lib/zoneinfo", "/usr/share/lib/zoneinfo", "/etc/zoneinfo")
_MAGIC = b"TZif"
_LARGEST_FILE = 1 << 16
_EMPTY_SECTION = (_MAGIC + b"2").ljust(44, b"\0")  # a header whose counts are all zero
_SUMMER_NAME = re.compile(r"\d[A-Za-z<]")  # it follows the first offset
_DEFAULT_CHANGES = ",M3.2.0,M11.1.0"  # what the C library takes if a rule names summer time but no dates


def own_rules() -> bytes:
    """The rules of this process's zone, as the content of a zone file. Empty if the system keeps none."""
    setting = os.environ.get("TZ")
    if setting is None:
        return b"" if sys.platform == "win32" else _zone_file(_SYSTEM_ZONE)
    return rules_of(setting)


def rules_of(setting: str) -> bytes:
    """The same for a value of TZ: a zone's name, a file's path, or a POSIX rule such as `CET-1CEST,M3.5.0,M10.5.0`."""
    name = setting.removeprefix(":") or "UTC0"
    for folder in filter(None, (os.environ.get("TZDIR"), *_FOLDERS)):
        if rules := _zone_file(os.path.join(folder, name)):
            return rules
    if "," not in name and _SUMMER_NAME.search(name):
        name += _DEFAULT_CHANGES
    return _EMPTY_SECTION * 2 + b"\n" + name.encode(errors="replace") + b"\n"  # a zone file ends with such a rule


def _zone_file(path: str) -> bytes:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            if (content := file.read(_LARGEST_FILE)).startswith(_MAGIC):
                return content
    return b""

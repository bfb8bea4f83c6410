"""What earlier releases stored."""

import tarfile
from pathlib import Path

from support.machine import sql

FROZEN = Path(__file__).parents[1] / "frozen"


def unpack_home(machine, name):
    """It was written as /home/sam, so the paths that its index holds are moved along with it."""
    with tarfile.open(FROZEN / f"{name}.tar.gz") as packed:
        packed.extractall(machine.home, filter="data")
    for table, column in (("files", "path"), ("files", "home"), ("side_files", "path")):
        moved = f"CAST(replace(CAST({column} AS TEXT), '/home/sam', '{machine.home}') AS BLOB)"
        sql(machine.index, f"UPDATE {table} SET {column} = {moved}")

"""The cores and the memory that a process may use, by what each system tells."""

import os
import subprocess
import sys

import psutil
import pytest

from agent_history_core.system import capacity, cgroups

MEGABYTE = 1 << 20
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /proc")


def lay_out(root, membership, files):
    """The kernel's files, for a process in some groups."""
    named = {"proc/self/cgroup": membership, **{f"sys/fs/cgroup/{name}": text for name, text in files.items()}}
    for name, text in named.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return root


@pytest.mark.parametrize(
    ("membership", "files", "limits"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [1.5]),
        ("0::/", {"cpu.max": "max 100000"}, []),
        ("0::/a/b", {"a/b/cpu.max": "400000 100000", "a/cpu.max": "50000 100000"}, [4, 0.5]),
        ("0::/a", {"other/cpu.max": "50000 100000"}, []),
        ("3:cpu,cpuacct:/a", {"cpu/a/cpu.cfs_quota_us": 200000, "cpu/a/cpu.cfs_period_us": 100000}, [2]),
        ("3:cpu:/seen/from/outside", {"cpu/cpu.cfs_quota_us": 300000, "cpu/cpu.cfs_period_us": 100000}, [3]),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, []),
        ("3:cpuset:/a", {"cpu/a/cpu.cfs_quota_us": 200000, "cpu/a/cpu.cfs_period_us": 100000}, []),
        ("nonsense", {"cpu.max": "1 0"}, []),
    ],
)
def test_the_quotas_of_a_group_and_of_those_above_it(tmp_path, membership, files, limits):
    assert list(cgroups.core_limits(lay_out(tmp_path, membership, files))) == limits


@pytest.mark.parametrize(
    ("membership", "files", "left"),
    [
        ("0::/", {"memory.max": 900, "memory.current": 600, "memory.stat": "anon 400\ninactive_file 150"}, [450]),
        ("0::/", {"memory.max": "max", "memory.high": "max", "memory.current": 600}, []),
        ("0::/a/b", {"a/memory.max": "max", "a/memory.high": 500, "a/memory.current": 600}, [0]),
        (
            "4:memory:/a\n0::/",
            {
                "memory/a/memory.limit_in_bytes": 900,
                "memory/a/memory.usage_in_bytes": 600,
                "memory/a/memory.stat": "inactive_file 1\ntotal_inactive_file 50",
            },
            [350],
        ),
    ],
)
def test_the_memory_left_in_a_group_counts_the_cache_that_can_be_dropped(tmp_path, membership, files, left):
    assert list(cgroups.memory_left(lay_out(tmp_path, membership, files))) == left


def test_a_part_of_a_core_counts_as_one(tmp_path):
    assert capacity.cores(lay_out(tmp_path, "0::/", {"cpu.max": "20000 100000"})) == 1


def test_a_quota_adds_no_cores(tmp_path):
    assert capacity.cores(lay_out(tmp_path, "0::/", {"cpu.max": "900000000 100000"})) <= os.cpu_count()


@pytest.mark.skipif(not hasattr(psutil.Process, "cpu_affinity"), reason="no process can be tied to a core here")
def test_only_the_cores_that_it_may_run_on_count():
    script = (
        "import psutil; from agent_history_core.system import capacity; process = psutil.Process();"
        "process.cpu_affinity(process.cpu_affinity()[:1]); print(capacity.cores())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1"


@on_linux
@pytest.mark.parametrize(("limit", "available"), [(300, 200), (9000, 1000)])
def test_the_machine_or_the_group_decides_whichever_has_less(tmp_path, limit, available):
    lay_out(tmp_path, "0::/", {"memory.max": limit * MEGABYTE, "memory.current": 100 * MEGABYTE})
    (tmp_path / "proc/meminfo").write_text("MemTotal:  4096000 kB\nMemFree:  1024 kB\nMemAvailable:  1024000 kB\n")
    assert capacity.available_memory(tmp_path) == available * MEGABYTE


@on_linux
def test_a_system_that_tells_nothing(tmp_path):
    assert capacity.available_memory(tmp_path) is None


def test_the_report_of_macos():
    report = (
        "Mach Virtual Memory Statistics: (page size of 16384 bytes)\n"
        "Pages free:          100.\nPages active:       9000.\nPages inactive:      500.\nPages speculative:    40.\n"
    )
    assert capacity.available_in_vm_stat(report) == 10 * MEGABYTE
    assert capacity.available_in_vm_stat("") is None


def test_this_system_tells_its_memory():
    assert 0 < capacity.available_memory() <= psutil.virtual_memory().total

"""The pool of workers: how many there are, and what each is given."""

import pytest

from agent_history_core.index.refresh.pool import batch_bytes, reading_order, worker_count

MEGABYTE, GIGABYTE = 1 << 20, 1 << 30
MUCH = [MEGABYTE] * 1000


@pytest.mark.parametrize(
    ("sizes", "cores", "memory", "count"),
    [
        pytest.param(MUCH, 1, 8 * GIGABYTE, 1, id="one core"),
        pytest.param(MUCH, 4, 8 * GIGABYTE, 4, id="one for each core"),
        pytest.param(MUCH, 64, 64 * GIGABYTE, 5, id="no more than the writer keeps up with"),
        pytest.param(MUCH, 8, 400 * MEGABYTE, 2, id="little memory"),
        pytest.param(MUCH, 8, 0, 1, id="no memory to spare"),
        pytest.param(MUCH, 4, None, 4, id="memory unknown"),
        pytest.param([MEGABYTE] * 9, 8, 8 * GIGABYTE, 2, id="little to read"),
        pytest.param([100] * 5000, 4, 8 * GIGABYTE, 4, id="many small transcripts"),
        pytest.param([GIGABYTE], 8, 8 * GIGABYTE, 1, id="one transcript"),
        pytest.param([], 8, 8 * GIGABYTE, 0, id="nothing to read"),
    ],
)
def test_the_number_of_workers_follows_the_machine_and_the_work(sizes, cores, memory, count):
    assert worker_count(sizes, cores, memory) == count


def test_batches_grow_with_the_index_within_bounds():
    sizes = [batch_bytes(index) for index in (0, 30 * MEGABYTE, 400 * MEGABYTE, 2 * GIGABYTE, 100 * GIGABYTE)]
    assert sizes == [size * MEGABYTE for size in (4, 4, 10, 16, 16)]


@pytest.mark.parametrize(
    ("sizes", "workers", "order"),
    [
        pytest.param([1, 1, 1, 1], 2, [0, 1, 2, 3], id="alike"),
        pytest.param([2, 2, 2, 2, 2, 5], 2, [0, 1, 2, 5, 3, 4], id="a large one begins in time"),
        pytest.param([1, 1, 90], 2, [2, 0, 1], id="one outlasts all others"),
        pytest.param([1, 1, 90], 1, [0, 1, 2], id="one worker"),
    ],
)
def test_no_transcript_is_left_to_be_read_alone(sizes, workers, order):
    assert reading_order(sizes, workers) == order

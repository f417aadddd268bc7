import threading
from itertools import count, islice

import pytest

from ghirbal import InputError
from ghirbal.cli.rows import with_ray_address
from ghirbal.workers import Workers


def test_results_keep_their_order_when_a_later_item_ends_first():
    second_is_done = threading.Event()

    def work(item):
        assert second_is_done.wait(60) if item == 0 else second_is_done.set() is None
        return -item

    with Workers(2).running(work) as run:
        assert list(run(range(20))) == [(item, -item) for item in range(20)]


@pytest.mark.parametrize("threads", [1, 4])
def test_few_items_are_taken_ahead(threads):
    endless = count()
    with Workers(threads).running(str) as run:
        assert len(list(islice(run(endless), 10))) == 10
    assert next(endless) <= 10 + 2 * threads


def test_threads_out_of_range():
    with pytest.raises(InputError, match="--threads must be from 1"):
        Workers(0)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("a.csv --ray", "a.csv --ray=local"),
        ("--ray a.csv", "--ray=local a.csv"),
        ("--ray mine:model a.csv", "--ray=local mine:model a.csv"),
        ("--ray -o b.csv", "--ray=local -o b.csv"),
        ("--ray head:6379 a.csv", "--ray head:6379 a.csv"),
    ],
)
def test_the_address_may_be_left_out(given, meant):
    assert with_ray_address(given.split()) == meant.split()

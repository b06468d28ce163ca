from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from threading import Barrier

import pytest
import torch

from staffroom.core.training.threads import map_overlapping


def test_items_are_worked_on_in_pairs_and_come_back_in_order():
    pair = Barrier(2, timeout=30)
    assert list(map_overlapping(lambda number: (number and pair.wait(), number)[1], range(9))) == list(range(9))


def test_only_a_few_items_are_read_ahead():
    numbers = count()
    assert list(islice(map_overlapping(str, numbers), 5)) == list("01234")
    assert next(numbers) < 9


def test_an_error_arrives_in_its_turn_and_later_threads_keep_their_cores():
    results = map_overlapping(lambda number: 1 / number, [1, 2, 0, 4])
    assert [next(results), next(results)] == [1, 0.5]
    with pytest.raises(ZeroDivisionError):
        next(results)
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads()

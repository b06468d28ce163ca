from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, islice
from threading import Barrier

import pytest
import torch

from staffroom.core.runtime.threads import map_overlapping


def test_items_are_worked_on_in_pairs_and_come_back_in_order():
    pair = Barrier(2, timeout=30)
    assert list(map_overlapping(lambda number: (number and pair.wait(), number)[1], range(9))) == list(range(9))


def test_only_a_few_items_are_read_ahead():
    numbers = count()
    assert list(islice(map_overlapping(str, numbers), 5)) == list("01234")
    assert next(numbers) < 9


@pytest.mark.parametrize(("work", "read"), [(lambda number: 1 / number, int), (float, lambda number: 1 / number)])
def test_an_error_in_working_or_reading_arrives_in_its_turn(work, read):
    results = map_overlapping(work, map(read, [1, 2, 4, 0, 5]))
    assert list(islice(results, 3)) == [1, 0.5, 0.25]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_the_pair_shares_the_cores_and_later_threads_have_all(request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(4)
    assert list(map_overlapping(lambda _: torch.get_num_threads(), range(4))) == [4, 2, 2, 2]
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 4

import pytest

from ballotocr.count.threads import ITEMS_PER_TASK, TASKS_PER_ROUND, map_in_threads

ROUND = ITEMS_PER_TASK * TASKS_PER_ROUND


@pytest.mark.parametrize("items", [0, 1, ITEMS_PER_TASK + 1, ROUND, 2 * ROUND + 1])
def test_every_item_is_answered_in_order(items):
    assert list(map_in_threads(str, range(items))) == [str(item) for item in range(items)]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(map_in_threads(lambda item: 1 / (item - ROUND), range(2 * ROUND)))

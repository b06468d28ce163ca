import pytest

from staffroom.dashboard.widgets.writers.choices import decode, encode


@pytest.mark.parametrize(("numbers", "text"), [([], ""), ([1, 2, 3, 9], "1-3.9"), ([5, 0, 0, 1, 4, 3], "5.0.0-1.4.3")])
def test_a_choice_goes_into_a_url_and_comes_back_in_its_order(numbers, text):
    assert (encode(numbers), decode(text)) == (text, numbers)


def test_what_is_no_number_in_an_edited_url_is_passed_over():
    assert decode("x.-1.3..9-2.4-5") == [3, 4, 5]
    assert len(decode("0-999999999")) == 100_000

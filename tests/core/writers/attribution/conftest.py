from functools import cache

import pytest

from staffroom import Encoder


@pytest.fixture(scope="module", autouse=True)
def _each_page_is_described_once():
    """These tests enrol and judge the same few pages again and again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Encoder, "describe", cache(Encoder.describe))
        yield

import weakref

from staffroom.core.runtime.caching import kept_with_owner


class Owner:
    @kept_with_owner
    def part(self, size):
        return {size}


def test_an_answer_is_made_once_for_each_owner_and_argument():
    first, second = Owner(), Owner()
    assert first.part(1) is first.part(1)
    assert first.part(1) is not second.part(1)
    assert (first.part(2), first.part(size=3)) == ({2}, {3})


def test_an_answer_goes_with_its_owner():
    owner = Owner()
    answer = weakref.ref(owner.part(1))
    assert answer() == {1}
    del owner
    assert answer() is None

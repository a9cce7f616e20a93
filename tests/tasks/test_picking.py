from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ebench.tasks import Unfit, best, top
from ebench.tasks.picking import with_every_guess


@given(st.lists(st.integers(0, 2), min_size=2, max_size=5), st.integers(1, 3))
def test_guessing_reaches_exactly_what_some_order_of_the_items_would_give(scores, count):
    def search():
        leaders = top(range(len(scores)), count, scores.__getitem__)
        return frozenset(leaders), best(leaders, scores.__getitem__, lowest=True)

    orders = permutations(range(len(scores)))
    rankings = (sorted(order, key=scores.__getitem__, reverse=True)[:count] for order in orders)
    guesses = list(with_every_guess(search))
    assert set(guesses) == {(frozenset(ranking), ranking[-1]) for ranking in rankings}
    assert len(guesses) == len(set(guesses))


def test_a_tie_is_refused_again_afterwards_and_so_are_countless_guesses():
    with pytest.raises(Unfit, match="too many ties"):
        list(with_every_guess(lambda: top(range(40), 20, lambda item: 0)))
    with pytest.raises(Unfit, match="a tie decides"):
        best("ab", len)

"""The resolver, against a plain statement of its rule."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hdviz.data.inference.evidence import HINT, Evidence, Strength, excluded, resolve

STRENGTHS = st.sampled_from(list(Strength)[1:])


@given(
    st.lists(
        st.builds(Evidence, st.sampled_from("abc"), st.just(""), STRENGTHS, st.just(True)),
        min_size=1,
        max_size=8,
    )
)
def test_the_most_of_the_strongest_evidence_wins(evidence):
    top = max(each.strength for each in evidence)
    votes = [each.choice for each in evidence if each.strength == top]
    leaders = {choice for choice in votes if votes.count(choice) == max(map(votes.count, votes))}
    verdict = resolve(evidence)
    assert verdict.choice in leaders
    assert (verdict.strength, verdict.doubtful) == (top, top == HINT or len(leaders) > 1)


FLAGS = st.lists(st.booleans(), min_size=3, max_size=3).map(np.array)


@given(
    st.lists(
        st.builds(Evidence, st.booleans(), st.sampled_from("xyz"), STRENGTHS, FLAGS), max_size=6
    )
)
def test_many_fields_are_judged_as_each_would_be_alone(evidence):
    reasons, doubtful = excluded(evidence, 3)
    for at in range(3):
        own = sorted(
            (each._replace(holds=each.holds[at]) for each in evidence), key=lambda each: each.choice
        )
        alone = resolve(own, otherwise=True)
        assert reasons.get(at) == (None if alone.choice else alone.reason)
        assert doubtful[at] == (alone.doubtful and not alone.choice)

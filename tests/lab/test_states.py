"""States as integers, and their numbers."""

import random

from hypothesis import given
from hypothesis import strategies as st

from statplay.engine.state import StatePacker, StateUnpacker
from statplay.lab.loops.state_index import NO_INDEX, StateIndex


@st.composite
def draw_field(draw):
    low = draw(st.integers(-100_000, 100_000))
    high = low + draw(st.sampled_from([0, 1, 2, 215, 200_000]))
    return draw(st.sampled_from([low, high, (low + high) // 2])), low, high


@given(st.lists(draw_field(), min_size=20, max_size=80))
def test_fields_round_trip_through_a_key_of_any_length(fields):
    packer, unpacker = StatePacker(), StateUnpacker()
    for field in fields:
        packer.number("", *field)
    unpacker.rewind(packer.get_packed())
    unpacked = [unpacker.number("", 0, low, high) for _, low, high in fields]
    assert unpacked == [value for value, _, _ in fields]


def test_state_index_matches_a_dict():
    rng, state_index, expected = random.Random(0), StateIndex(), {}
    for _ in range(5_000):
        key = rng.randrange(500) << rng.choice([0, 20, 53, 61, 62, 200])
        assert state_index.find_index(key) == expected.get(key, NO_INDEX)
        assert state_index.add_key(key) == expected.setdefault(key, len(expected))
    assert state_index.keys == list(expected)

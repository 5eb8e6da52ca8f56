import random

import pytest

from statplay.errors import StatplayError
from tests.helpers.fuzzing import TARGETS


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.__name__)
def test_mutated_input_is_accepted_or_raises_statplay_error(target):
    rejected_count = 0
    for seed in range(150):
        try:
            target(random.Random(seed))
        except StatplayError as error:
            rejected_count += bool(str(error))
    assert 0 < rejected_count < 150

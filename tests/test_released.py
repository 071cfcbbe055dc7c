"""What commit 88fdb4e played and stored."""

import json

import pytest
from helpers import FIXTURES
from released_episodes import CASES, digest


@pytest.mark.parametrize("name", CASES)
def test_the_same_keys_give_the_same_episodes(name):
    released = json.loads((FIXTURES / "released-episodes.json").read_text())[name]
    now = digest(*CASES[name])
    assert now == {
        part: pytest.approx(value, rel=1e-6) if isinstance(value, float) else value for part, value in released.items()
    }

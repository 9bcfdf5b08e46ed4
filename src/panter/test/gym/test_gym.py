import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import panter.gym


def by_hand(seen):
    torque, steering = 0.5 * (seen[..., 6] - seen[..., 0]), 0.5 * seen[..., 18]
    return np.stack([*[torque] * 4, steering], axis=-1)


def episode(env, policy):
    (seen, _), total, has_ended = env.reset(), 0, False
    while not has_ended:
        seen, reward, is_over, is_late, info = env.step(policy(seen))
        total, has_ended = total + reward, is_over or is_late
    return total, is_late, info


@pytest.mark.filterwarnings("error::UserWarning")
def test_gymnasiums_own_check_passes():
    check_env(gymnasium.make("PanterRoute-v0").unwrapped)


def test_following_the_route_earns_most_of_its_length_and_the_rest_do_not():
    env = gymnasium.make("PanterRoute-v0", route=[(0, 0), (15, 0), (30, 4)], world="flat")
    total, _, info = episode(env, by_hand)
    assert info["is_success"] and 0.8 * 30.5 < total < 30.6
    total, is_late, info = episode(env, lambda _: np.array([0.3, 0.3, 0.3, 0.3, -1]))
    assert not (is_late or info["is_success"]) and total < 0
    assert episode(env, lambda _: np.zeros(5))[1]


def test_the_vector_form_equals_gymnasiums_own_loop_over_single_ones():
    task = {
        "route": [(0, 0), (8, 0)],
        "vehicle": panter.load_vehicle(overrides={"payload.mass": 99}),
    }
    ours, theirs = (
        gymnasium.make_vec("PanterRoute-v0", 3, mode, **task)
        for mode in ("vector_entry_point", "sync")
    )
    assert isinstance(ours.batch, panter.Batch)
    assert np.array_equal(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    random, endings = np.random.default_rng(0), 0
    for _ in range(80):
        actions = random.uniform((0, 0, 0, 0, -1), 1, (3, 5))
        step, expected = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, step[:4], expected[:4]))
        assert step[4].keys() == expected[4].keys()
        endings += step[2].sum()
    assert endings >= 3


@pytest.mark.parametrize("action", [np.zeros(4), [0, 0, 0, 0, np.nan]])
def test_a_bad_action_is_named(action):
    env = gymnasium.make("PanterRoute-v0").unwrapped
    env.reset()
    with pytest.raises(panter.InputError, match="five finite"):
        env.step(action)

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import panter.gym
from panter_worlds.ground.terrain import Terrain


def by_hand(seen):
    torque, steering = 0.5 * (seen[..., 6] - seen[..., 0]), 0.5 * seen[..., 18]
    return np.stack([*[torque] * 4, steering], axis=-1)


def episode(env, policy):
    (seen, _), total, has_ended = env.reset(seed=0), 0, False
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


@pytest.mark.parametrize(("seed", "max_steps"), [(0, None), ([7, 7, 2], 12)])
def test_the_vector_form_equals_gymnasiums_own_loop_over_single_ones(seed, max_steps):
    task = {
        "max_episode_steps": max_steps,
        "route": [(0, 0), (8, 0)],
        "vehicle": panter.load_vehicle(overrides={"payload.mass": 99}),
    }
    ours, theirs = (
        gymnasium.make_vec("PanterRoute-v0", 3, mode, **task)
        for mode in ("vector_entry_point", "sync")
    )
    assert isinstance(ours.batch, panter.Batch)
    assert np.array_equal(ours.reset(seed=seed)[0], theirs.reset(seed=seed)[0])
    random, endings = np.random.default_rng(0), 0
    for _ in range(80):
        actions = random.uniform((0, 0, 0, 0, -1), 1, (3, 5))
        step, expected = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, step[:4], expected[:4]))
        assert step[4].keys() == expected[4].keys()
        endings += step[3 if max_steps else 2].sum()
    assert endings >= 3


@pytest.mark.parametrize("spread", [0, 1, 2])
def test_the_seed_varies_the_start_within_its_limits(spread):
    route = [(0, 0), (0, 20)]
    envs = gymnasium.make_vec("PanterRoute-v0", 64, route=route, world="flat", start_spread=spread)
    first = envs.reset(seed=5)[0]
    state = envs.batch.state
    assert state.position[:, 1] == pytest.approx(0, abs=0.01)
    for values, limit in ((state.position[:, 0], 0.5), (state.yaw - np.pi / 2, 0.2)):
        assert abs(values).max() < spread * limit + 0.01 and np.ptp(values) >= 1.6 * spread * limit
    assert np.array_equal(envs.reset(seed=5)[0], first)
    assert np.array_equal(envs.reset()[0], first) == (spread == 0)


def test_a_start_that_would_be_off_the_ground_is_the_routes_own():
    world = Terrain(np.zeros((3, 41)), (-10, -1), (1, 1))
    envs = gymnasium.make_vec("PanterRoute-v0", 32, route=[(0, 0), (20, 0)], world=world)
    envs.reset(seed=0)
    is_central = abs(envs.batch.state.position[:, 1]) < 1e-4
    assert envs.batch.state.running.all() and 0 < is_central.sum() < 32


@pytest.mark.parametrize(
    ("arguments", "seed", "cause"),
    [
        ({"max_episode_steps": 0}, 0, "max_episode_steps is 0"),
        ({"start_spread": -1}, 0, "start_spread is -1"),
        ({}, [1, 2, 3], "3 seeds.*2 environments"),
    ],
)
def test_a_bad_argument_is_named(arguments, seed, cause):
    with pytest.raises(panter.InputError, match=cause):
        gymnasium.make_vec("PanterRoute-v0", 2, **arguments).reset(seed=seed)


@pytest.mark.parametrize("action", [np.zeros(4), [0, 0, 0, 0, np.nan]])
def test_a_bad_action_is_named(action):
    env = gymnasium.make("PanterRoute-v0").unwrapped
    env.reset()
    with pytest.raises(panter.InputError, match="five finite"):
        env.step(action)


@pytest.mark.parametrize("mask", [[0, 1], [True, True, True], [False]])
def test_a_bad_reset_mask_is_named(mask):
    envs = gymnasium.make_vec("PanterRoute-v0", 2)
    with pytest.raises(panter.InputError, match="True or False for each of the 2"):
        envs.reset(seed=0, options={"reset_mask": np.array(mask)})


def random_steps(env, count):
    return [env.step(env.action_space.sample()) for _ in range(count)]


def wrapped_environment(is_vector):
    task = {"route": [(0, 0), (3, 0)], "world": "rubble:0.05"}
    if is_vector:
        env = gymnasium.make_vec("PanterRoute-v0", 2, **task)
        return gymnasium.wrappers.vector.NormalizeObservation(env)
    env = gymnasium.make("PanterRoute-v0", max_episode_steps=15, **task)
    return gymnasium.wrappers.Autoreset(gymnasium.wrappers.StickyAction(env, 0.5))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
@pytest.mark.parametrize("is_vector", [False, True])
def test_a_copy_goes_on_like_the_original_from_any_moment_of_an_episode(is_vector, duplicate):
    env = wrapped_environment(is_vector)
    twin = duplicate(env)
    assert np.array_equal(twin.reset()[0], env.reset()[0])
    assert data_equivalence(random_steps(twin, 5), random_steps(env, 5), exact=True)
    twin = duplicate(env)
    assert data_equivalence(random_steps(twin, 5), random_steps(env, 5), exact=True)
    forward = np.broadcast_to(np.float32([0.5, 0.5, 0.5, 0.5, 0]), env.action_space.shape)
    while not np.any(env.step(forward)[2:4]):
        pass
    twin = duplicate(env)
    assert data_equivalence(random_steps(twin, 20), random_steps(env, 20), exact=True)


def test_a_pickled_environment_goes_on_in_another_process():
    env = wrapped_environment(is_vector=True)
    env.reset()
    random_steps(env, 5)
    program = (
        "import pickle, sys; env = pickle.load(sys.stdin.buffer); "
        "pickle.dump([env.step(env.action_space.sample()) for _ in range(9)], sys.stdout.buffer)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(env))
    assert data_equivalence(pickle.loads(output), random_steps(env, 9), exact=True)

"""Learn a linear controller for PanterRoute-v0 by the cross-entropy method, from nothing."""

import gymnasium
import numpy as np

import panter.gym  # noqa: F401 (it registers the environment)

CANDIDATES, ELITES, ROUNDS = 48, 8, 8

envs = gymnasium.make_vec("PanterRoute-v0", CANDIDATES)


def run_episodes(weights, seed):
    """Returns each candidate's total reward in one episode. It commands torque and steering."""
    # All get the same start, so that the comparison is fair.
    observations, _ = envs.reset(seed=[seed] * CANDIDATES)
    total, is_running = np.zeros(CANDIDATES), np.ones(CANDIDATES, bool)
    while is_running.any():
        speed, yaw_rate = observations[:, 0], observations[:, 2]
        planned_speed, lateral_offsets = observations[:, 6], observations[:, 16:]
        features = np.column_stack([planned_speed - speed, yaw_rate, lateral_offsets[:, :3]])
        # Each candidate multiplies its own weight matrix by its own features.
        torque, steering = np.einsum("nof,nf->on", weights, features)
        observations, rewards, terminated, truncated, _ = envs.step(
            np.column_stack([*[torque] * 4, steering])
        )
        total += rewards * is_running
        is_running &= ~(terminated | truncated)
    return total


random = np.random.default_rng(0)
mean, std = np.zeros((2, 5)), np.full((2, 5), 0.5)
for number in range(1, ROUNDS + 1):
    candidates = random.normal(mean, std, (CANDIDATES, *mean.shape))
    episode_returns = run_episodes(candidates, seed=number)
    elites = candidates[np.argsort(episode_returns)[-ELITES:]]
    mean, std = elites.mean(axis=0), elites.std(axis=0) + 0.02
    mean_return, best_return = episode_returns.mean(), episode_returns.max()
    print(f"Round {number}: the mean return is {mean_return:.1f}, and the best {best_return:.1f}")

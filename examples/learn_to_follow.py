"""Learn a linear controller for PanterRoute-v0 by the cross-entropy method, from nothing."""

import gymnasium
import numpy as np

import panter.gym  # noqa: F401 (it registers the environment)

CANDIDATES, KEPT, ROUNDS = 48, 8, 8

envs = gymnasium.make_vec("PanterRoute-v0", CANDIDATES)


def returns(weights):
    """What each candidate earns in one episode. Its weights give one torque, and the steering."""
    seen, _ = envs.reset()
    total, is_running = np.zeros(CANDIDATES), np.ones(CANDIDATES, bool)
    while is_running.any():
        speed, yaw_rate, planned_speed, left_of_us = (
            seen[:, 0],
            seen[:, 2],
            seen[:, 6],
            seen[:, 16:],
        )
        features = np.column_stack([planned_speed - speed, yaw_rate, left_of_us[:, :3]])
        torque, steering = np.einsum("nof,nf->on", weights, features)
        seen, rewards, is_over, is_late, _ = envs.step(np.column_stack([*[torque] * 4, steering]))
        total += rewards * is_running
        is_running &= ~(is_over | is_late)
    return total


random = np.random.default_rng(0)
mean, spread = np.zeros((2, 5)), np.full((2, 5), 0.5)
for number in range(1, ROUNDS + 1):
    candidates = random.normal(mean, spread, (CANDIDATES, *mean.shape))
    earned = returns(candidates)
    best = candidates[np.argsort(earned)[-KEPT:]]
    mean, spread = best.mean(axis=0), best.std(axis=0) + 0.02
    print(
        f"Round {number}: the mean return is {earned.mean():.1f}, and the best {earned.max():.1f}"
    )

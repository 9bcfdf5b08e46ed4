"""Fits the constants of panter_planning/hidden_relief/estimate.py, on the sites' west halves.

    PANTER_REFERENCE_DATA=FOLDER ./run python benchmarks/odds/fit_relief.py

It then compares the relief that the present constants draw with the real one, on both halves.
"""

import numpy as np
from scipy import ndimage, optimize
from sites import CHECK, FIT, REFERENCE_SITES, coarse_map, survey

from panter_common.arrays import Array
from panter_planning.hidden_relief.drawing import draw_ground
from panter_planning.hidden_relief.estimate import HiddenRelief, octave_factor, predictors
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import load_world

CELLS = (2, 3, 5, 10, 15, 25)
QUANTILES = (0.5, 0.99, 0.999)


def hidden_slopes(fine: Terrain, coarse: Terrain) -> tuple[Array, Array, Array]:
    """Returns how much the gradient of `fine` differs from the map's, and the x and y of each."""
    smooth = draw_ground(HiddenRelief(coarse, 0 * coarse.heights), 0, coarse.bounds)
    x, y = fine.nodes()
    (west, *_, east), (south, *_, north) = coarse.nodes()
    x, y = np.meshgrid(x[(west <= x) & (x <= east)], y[(south <= y) & (y <= north)])
    return np.hypot(*np.gradient(fine.heights_at(x, y) - smooth.heights_at(x, y))), x, y


def fit() -> None:
    """Fits the mean square of the hidden slope, by a gamma regression with a log link."""
    designs, squares = [], []
    for site in REFERENCE_SITES:
        for cell in CELLS:
            coarse = coarse_map(survey(site, FIT), cell)
            slopes, x, y = (each[::4, ::4] for each in hidden_slopes(survey(site, FIT), coarse))
            nodes = [y.ravel() / cell - 0.5, x.ravel() / cell - 0.5]
            columns = [
                ndimage.map_coordinates(each, nodes, order=1, mode="nearest")
                for each in predictors(coarse)
            ]
            designs.append(np.c_[np.ones(slopes.size), np.log(np.transpose(columns) + 1e-6)])
            squares.append((slopes.ravel() / octave_factor(cell)) ** 2)
    design, observed = np.vstack(designs), np.concatenate(squares)

    def deviance(coefficients: Array) -> float:
        log_square = 2 * design @ coefficients
        return float(np.mean(observed * np.exp(-log_square) + log_square))

    log_factor, *exponents = optimize.minimize(deviance, np.zeros(design.shape[1])).x
    print(f"Factor {np.exp(log_factor):.3f}, exponents {np.round(exponents, 2)}")


def compare() -> None:
    print(f"Hidden slope (%) at the quantiles {QUANTILES}: real, and drawn")
    for half in (FIT, CHECK):
        for site in REFERENCE_SITES:
            for cell in (2, 5, 10, 25):
                coarse = coarse_map(survey(site, half), cell)
                relief = HiddenRelief.of(load_world(coarse))
                grounds = [draw_ground(relief, seed, coarse.bounds) for seed in range(4)]
                drawn = [hidden_slopes(ground, coarse)[0] for ground in grounds]
                real = hidden_slopes(survey(site, half), coarse)[0]
                quantiles = (np.round(100 * np.quantile(each, QUANTILES)) for each in (real, drawn))
                print(f"{site:8}{half:6}{cell:3} m", *quantiles)


if __name__ == "__main__":
    fit()
    compare()

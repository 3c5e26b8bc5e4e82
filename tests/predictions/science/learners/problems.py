import numpy as np


def correlated(seed, rows=60, columns=12):
    """Columns in unlike units that share three factors, so that greedy selection can go wrong."""
    random = np.random.default_rng(seed)
    z = random.normal(size=(rows, 3)) @ random.normal(size=(3, columns)) + 0.5 * random.normal(size=(rows, columns))
    y = z[:, 1] - z[:, 4] + 0.7 * z[:, 7] + 0.2 * random.normal(size=rows)
    return z * 10.0 ** random.integers(-2, 3, columns) + random.normal(size=columns), y + 5


def squared_error(x, y, columns):
    design = np.column_stack([np.ones(len(y)), x[:, list(columns)]])
    return np.square(y - design @ np.linalg.lstsq(design, y)[0]).sum()

"""The statistics of a linear regression from their definitions, by refitting without each row."""

from types import SimpleNamespace

import numpy as np
from sklearn.linear_model import LinearRegression


def by_refitting(x, y):
    x, y = np.asarray(x), np.asarray(y)
    whole, count, terms = LinearRegression().fit(x, y), len(y), x.shape[1] + 1
    fitted = whole.predict(x)
    variance = np.sum((y - fitted) ** 2) / (count - terms)
    without = np.array([LinearRegression().fit(np.delete(x, i, 0), np.delete(y, i)).predict(x) for i in range(count)])
    # A row's leverage is how far its fitted value follows its own measured one.
    leverage = np.diag(LinearRegression().fit(x, np.eye(count)).predict(x))
    return SimpleNamespace(
        slopes=whole.coef_,
        r2=whole.score(x, y),
        residuals=y - fitted,
        left_out=y - np.diag(without),
        leverage=leverage,
        studentised=(y - fitted) / np.sqrt(variance * (1 - leverage)),
        cook=np.sum((without - fitted) ** 2, axis=1) / (terms * variance),
    )

"""A small network of rectified units with one output, and its training by Adam (Kingma and Ba 2015)."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Network:
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def layers(self, x: np.ndarray) -> list[np.ndarray]:
        """Return the (n, k) input and the output of each layer."""
        found = [x]
        for weights, bias in zip(self.weights, self.biases, strict=True):
            signal = found[-1] @ weights
            signal += bias
            found.append(signal if weights.shape[1] == 1 else np.maximum(signal, 0, out=signal))
        return found

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.layers(x)[-1][:, 0]

    def compact(self) -> "Network":
        """Return a copy in half precision, for storing. It moves an estimate by about 0.001."""
        return Network(*([part.astype(np.float16) for part in parts] for parts in (self.weights, self.biases)))


class Trainer:
    """Holds a network that starts at 0 everywhere, and changes it in place, in single precision."""

    def __init__(self, widths: tuple[int, ...], decay: float, random: np.random.Generator) -> None:
        shapes = list(zip(widths, (*widths[1:], 1), strict=True))
        sizes = [size for rows, columns in shapes for size in (rows * columns, columns)]
        self._point, self._slope, self._mean, self._square = np.zeros((4, sum(sizes)), np.float32)
        self._decay, self._steps = decay, 0

        def laid_out(flat: np.ndarray) -> Network:
            parts = np.split(flat, np.cumsum(sizes)[:-1])
            return Network([part.reshape(shape) for part, shape in zip(parts[::2], shapes, strict=True)], parts[1::2])

        self.network, self._slopes = laid_out(self._point), laid_out(self._slope)
        for weights in self.network.weights[:-1]:
            weights[:] = random.normal(0, 0.6 / np.sqrt(len(weights)), weights.shape)

    def step(self, layers: list[np.ndarray], slopes: np.ndarray, rate: float) -> None:
        """Move downhill, given the network's `layers` for a batch and the (n,) slope of the loss on each output."""
        signal = slopes.astype(np.float32)[:, None]
        for depth in reversed(range(len(layers) - 1)):
            np.matmul(layers[depth].T, signal, out=self._slopes.weights[depth])
            signal.sum(axis=0, out=self._slopes.biases[depth])
            if depth:
                signal = (signal @ self.network.weights[depth].T) * (layers[depth] > 0)
        self._steps += 1
        # The tiny term keeps the moments of unused inputs out of the subnormal numbers, which are very slow.
        self._slope += 1e-15
        self._mean += 0.1 * (self._slope - self._mean)
        self._square += 0.01 * (np.square(self._slope) - self._square)
        unbiased = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        self._point *= 1 - rate * self._decay
        self._point -= rate * unbiased * self._mean / (np.sqrt(self._square) + 1e-4)

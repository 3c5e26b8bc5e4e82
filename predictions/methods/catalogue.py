"""The methods by which descriptors, equations and log K can be estimated."""

from predictions.methods.method import Method

DEFAULT_METHOD = "best"
METHODS = (DEFAULT_METHOD, "brown2022")


def method_named(name: str) -> type[Method]:
    """Return the method's class. A prediction imports only the one that it uses."""
    if name not in METHODS:
        raise ValueError(f"There is no method “{name}”. Choose from: {', '.join(METHODS)}.")
    if name == DEFAULT_METHOD:
        from predictions.methods.best import Best

        return Best
    from predictions.methods.brown2022 import Brown2022

    return Brown2022

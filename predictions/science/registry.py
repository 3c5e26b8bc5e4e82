"""Registration by file name: a module that defines a given attribute is known by the module's name."""

import pkgutil
from importlib import import_module
from typing import Any


def module_names(package: str) -> list[str]:
    return [module.name for module in pkgutil.iter_modules(import_module(package).__path__)]


def registered(package: str, name: str, attribute: str) -> Any | None:
    """What one module registers, or None. No other module is imported."""
    if name not in module_names(package):
        return None
    return getattr(import_module(f"{package}.{name}"), attribute, None)


def all_registered(package: str, attribute: str) -> dict[str, Any]:
    found = {name: registered(package, name, attribute) for name in module_names(package)}
    return {name: entry for name, entry in found.items() if entry is not None}

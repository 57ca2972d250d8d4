"""One clear line when an optional dependency is missing."""

from importlib.util import find_spec


class MissingExtraError(ImportError):
    pass


def require(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise MissingExtraError(
                f'This needs {module} (the {extra} extra). In a clone, run: pip install ".[{extra}]"'
            )

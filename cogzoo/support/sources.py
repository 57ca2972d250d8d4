"""A digest of all the code that a module depends on, by which saved results know that they are stale."""

import ast
import hashlib
import sys
import sysconfig
import time
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_STARTED = time.time_ns()
_COGZOO = Path(__file__).parents[1]
_RELATIVE = "."  # stands for the importer's own package


def source_digest(*module_names: str) -> str | None:
    """Covers the modules' files and whatever they import from cogzoo or from the user's own code.

    None if a module has no file, as in a notebook, or if a file has changed since this process may have imported it.
    """
    waiting = [getattr(sys.modules.get(name), "__file__", None) for name in module_names]
    if not all(file and Path(file).is_file() for file in waiting):
        return None
    packages = {"cogzoo", _RELATIVE, *(name.partition(".")[0] for name in module_names)}
    digests: dict[str, bytes] = {}
    while waiting:
        file = str(waiting.pop())
        if file not in digests:
            modified = Path(file).stat().st_mtime_ns
            if _STARTED < modified <= time.time_ns():
                return None
            digests[file], imported = _read(file, modified)
            for package, dependency, in_a_library in imported:
                if package in packages or not in_a_library:
                    waiting.append(dependency)
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()[:16]


@lru_cache(maxsize=1024)
def _read(file: str, modified: int) -> tuple[bytes, list[tuple[str, str, bool]]]:
    """The file's own digest, and for each import its package, its file, and whether that is an installed library's."""
    source, imported = Path(file).read_bytes(), []
    for node in _imports(ast.parse(source), in_functions=not Path(file).is_relative_to(_COGZOO)):
        for alias in node.names:
            if found := _locate(Path(file), node, alias.name):
                package, root, path = found
                imported.append((package, str(path), _holds_libraries(root)))
    return hashlib.sha256(source).digest(), imported


@lru_cache(maxsize=64)
def _holds_libraries(folder: Path) -> bool:
    """Installers leave their records beside the packages, wherever those are: a user's site, or a --target."""
    return (
        folder.is_relative_to(_STANDARD_LIBRARY) or any(folder.glob("*.dist-info")) or "dist-packages" in folder.parts
    )


def _imports(node: ast.AST, in_functions: bool) -> Iterator[ast.Import | ast.ImportFrom]:
    """cogzoo imports inside a function only for drawing, commands and the like, on which no result depends."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.Import, ast.ImportFrom)):
            yield child
        elif in_functions or isinstance(child, (ast.If, ast.Try, ast.ExceptHandler, ast.With)):
            yield from _imports(child, in_functions)


def _locate(importer: Path, node: ast.Import | ast.ImportFrom, name: str) -> tuple[str, Path, Path] | None:
    """The package, the folder that holds it, and the file. By path, since submodules may not have been imported yet."""
    parts = name.split(".") if isinstance(node, ast.Import) else [*filter(None, (node.module or "").split(".")), name]
    if isinstance(node, ast.ImportFrom) and node.level:
        package, root = _RELATIVE, importer.parents[node.level - 1]
    elif top := getattr(sys.modules.get(parts[0]), "__file__", None):
        package, root = parts[0], Path(top).parents[1 if Path(top).stem == "__init__" else 0]
    elif folders := list(getattr(sys.modules.get(parts[0]), "__path__", [])):
        package, root = parts[0], Path(folders[0]).parent
    elif parts[0] not in sys.modules and (spec := find_spec(parts[0])) and spec.has_location:
        origin = Path(str(spec.origin))
        package, root = parts[0], origin.parents[1 if origin.stem == "__init__" else 0]
    else:
        return None
    for module in (root.joinpath(*parts), root.joinpath(*parts[:-1])):
        for path in (module / "__init__.py", module.with_suffix(".py")):
            if path.is_file():
                return package, root, path
    return None

"""The limit on open files, of which each connection takes one."""

import sys

_OTHER_FILES = 50


def allow_connections(wanted: int) -> int:
    """Raise this process's limit as far as is needed and allowed. Returns how many connections it then has room for."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = wanted + _OTHER_FILES
    reached = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    if soft != resource.RLIM_INFINITY and soft < reached:
        resource.setrlimit(resource.RLIMIT_NOFILE, (reached, hard))
    return max(reached - _OTHER_FILES, 1)

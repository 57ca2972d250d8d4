"""Helpers that several test modules share."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def python(*arguments, check=True, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def cogzoo(*arguments, **options):
    return python("-m", "cogzoo", *arguments, **options)


def cogzoo_rows(*arguments, **options):
    return json.loads(cogzoo(*arguments, "--json", **options).stdout)

"""Nothing that a user made is replaced unasked, and nothing stale is run."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from support import ROOT, cogzoo, python

from cogzoo.benchmarks.experiment import simulate
from cogzoo.fitting import load_fits


def started(*arguments):
    return subprocess.Popen([sys.executable, "-m", "cogzoo", *map(str, arguments)], stdout=subprocess.DEVNULL)


def test_two_commands_at_once_keep_both_results():
    commands = [started("simulate", "--dyads", dyads, "--seed", dyads) for dyads in (1, 2)]
    assert [command.wait() for command in commands] == [0, 0]
    tables = list(Path("runs").rglob("*.csv"))
    assert sorted(pd.read_csv(path)["dyad"].nunique() for path in tables) == [1, 2]
    commands = [started("fit", "wsls", path, "--jobs", 1, "--out", "wsls.json") for path in tables]
    assert [command.wait() for command in commands] == [0, 0]
    kept = {each["data_digest"] for path in Path().glob("wsls*.json") for each in load_fits(path).participants}
    assert len(kept) == 1 + 2


@pytest.mark.parametrize(
    "command", ["simulate --dyads 1 --out a.csv --ticks a.csv", "eval Urn --gif mine.gif", "simulate --out mine.gif"]
)
def test_a_file_is_not_replaced_in_silence(command):
    Path("mine.gif").write_text("mine")
    assert cogzoo(*command.split(), check=False).returncode == 2
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("mine.gif", "mine")]


def test_a_second_report_gets_its_own_folder():
    for _ in range(2):
        cogzoo("reproduce", "urn")
    assert sorted(path.parent.name for path in Path("runs").glob("*/report.html")) == ["urn", "urn-2"]


def test_sigterm_stops_the_workers_and_leaves_no_temporary_file():
    simulate(dyads=24).trials.to_csv("dyads.csv", index=False)
    with started("fit", "ble", "dyads.csv", "--jobs", 2, "--out", "ble.json") as command:
        while not Path("ble.json").exists() or not Path("ble.json").stat().st_size:
            assert command.poll() is None
            time.sleep(0.1)
        workers = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(signal.SIGTERM)
    assert len(workers) >= 2
    assert [each for each in psutil.wait_procs(workers, timeout=10)[1] if each.status() != psutil.STATUS_ZOMBIE] == []
    assert sorted(path.name for path in Path().iterdir()) == ["ble.json", "dyads.csv"]


def test_an_edit_to_a_shared_file_reaches_cached_kernels(monkeypatch):
    shutil.copytree(ROOT / "cogzoo", "cogzoo", ignore=shutil.ignore_patterns("__pycache__", "shipped"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(Path("kernels").resolve()))
    script = "import cogzoo, gymnasium; print(gymnasium.make('cogzoo/ColorClouds-v0').reset(seed=0)[0])"
    before, shared = python("-B", "-c", script).stdout, Path("cogzoo/randomness.py")
    assert any(Path("kernels").rglob("*.nbc"))
    shared.write_text(shared.read_text().replace("0x9E3779B97F4A7C15", "0x9E3779B97F4A7C17"))
    assert python("-B", "-c", script).stdout != before

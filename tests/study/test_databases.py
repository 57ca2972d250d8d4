"""A database belongs to one study, is whole in one file, and leaks no secret into the export."""

import asyncio
import resource
import shutil
from pathlib import Path

import pandas as pd
from support import cogzoo, cogzoo_rows

from cogzoo.study.export import export
from cogzoo.study.web.bots import Bot
from cogzoo.study.web.procedure import read_design
from cogzoo.study.web.rehearsal import own_server

DATABASE = Path("study.sqlite")
URN = """task = "urn"
[[questions]]
question = "Which?"
options = ["one", "two"]
answer = "two"
[codes]
completed = "SECRET42"
[trials]
count = 3
feedback = false
fixation_ms = 0
"""


def take_part(server, name):
    return asyncio.run(Bot(server["url"], read_design("study.toml").study, name).run())


def refusal(study):
    return cogzoo("serve", study, "--database", DATABASE, "--port", 0, check=False, timeout=60).stderr


def test_a_copy_of_a_running_studys_file_holds_every_trial_and_exports_no_secret(write_study):
    with own_server(write_study(URN), DATABASE) as (server, _):
        assert take_part(server, "one")["code"] == "SECRET42"
        shutil.copy(DATABASE, "copy.sqlite")
    export(Path("copy.sqlite"), Path("out"))
    assert len(pd.read_csv("out/trials.csv")) == 3
    shared = "".join(path.read_text() for path in Path("out").glob("*.csv"))
    assert "Which?" in shared
    assert not any(secret in shared for secret in [*server["codes"].values(), '"answer"'])


def test_another_study_is_refused(write_study):
    with own_server(write_study(URN), DATABASE) as (server, _):
        take_part(server, "one")
    Path("main").mkdir()
    Path("main/study.toml").write_text(Path("study.toml").read_text().replace("SECRET42", "OTHER"))
    assert "belongs to another study" in refusal("main/study.toml")
    assert "trials.count is 3, not 4" in refusal(write_study(URN.replace("count = 3", "count = 4")))


def test_a_rehearsals_database_is_not_served(write_study):
    cogzoo("rehearse", write_study(URN), "--dyads", 1, "--database", DATABASE)
    assert "rehearsal" in refusal("study.toml")


def test_a_low_limit_on_open_files_cuts_nobody_off(write_study):
    def lower_the_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    (row,) = cogzoo_rows("rehearse", write_study(), "--dyads", 50, "--trials", 1, preexec_fn=lower_the_limit)
    assert row["outcomes"] == "100 completed"

import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.stats import entropy

from cogzoo.data import published
from cogzoo.fitting import Settings, Workers, fit, load
from cogzoo.fitting.simulated import simulated_people

CLEAN = """Subj_idx,Stimulus,Response,Confidence,RT_decConf,Difficulty,Orientation,Task
1,2,2,4,0.52,3,7.93,B
1,1,2,1,1.5,6,-4.25,A
2,1,1,2,0.7,2,-1.5,B
"""


def read(content, name="trials.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load(name)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.lower(),
        CLEAN.replace(",", " , ").replace("Subj_idx", "SUBJ IDX"),
        CLEAN.replace("\n", "\n\n,,,,,,,\n"),
        "Gabors, März\n\n" + CLEAN,
        CLEAN.replace("\n", ",note\n"),
        CLEAN.replace("-", "\u2212").replace("\n1,", "\n1.0,"),
    ],
)
def test_files_as_people_save_them_give_the_clean_result(saved):
    clean = read(CLEAN).trials
    assert clean[["choice", "category", "orientation", "rt"]].to_numpy().tolist() == [
        [1, 1, 7.93, 0.52],
        [1, 0, -4.25, 1.5],
        [0, 0, -1.5, 0.7],
    ]
    pd.testing.assert_frame_equal(read(saved).trials.drop(columns="note", errors="ignore"), clean)


def test_excel_and_data_frames_give_the_clean_result():
    clean, frame = read(CLEAN).trials, pd.read_csv("trials.csv")
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, startrow=3, startcol=1, index=False)
    for source in ("book.xlsx", frame, clean):
        pd.testing.assert_frame_equal(load(source).trials, clean)


def test_missed_trials_are_dropped_and_counted():
    data = read(CLEAN + "2,1,NaN,NaN,,2,3,B\n2,1,1,,,2,3,B\n")
    assert (len(data.trials), data.missed) == (3, 2)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.replace("1,1,2,1,", "1,1,2,5,"), "row 3, column confidence: '5' is not a whole number from 1 to 4"),
        (CLEAN.replace("7.93", "steep"), "row 2, column orientation"),
        (CLEAN.replace("7.93", "7,93"), "row 2 has more cells"),
        (CLEAN.replace(",", ";").replace("7.93", "7,93"), "row 3, column orientation: '-4.25' has a point"),
        ("configuration;x;y;choice;confidence\n1;1,234;0;0;1\n", "row 2, column x: '1,234' is ambiguous"),
        (CLEAN.replace("RT_decConf", "confidence"), "confidence twice"),
        ("a,b\n1,2\n", "no header row"),
        (CLEAN.splitlines()[0], "no trials"),
        (b"\x00\xff\x00\xfe" * 99, "no header row"),
    ],
)
def test_anything_doubtful_names_its_place(saved, message):
    with pytest.raises(ValueError, match=message):
        read(saved)


def quick_fit(model, source):
    return fit(model, source, settings=Settings(starts=1, effort=0.2), workers=Workers(1)).participants


def test_the_two_dimensional_experiment_loads_from_small_integer_types_and_fits():
    random = np.random.default_rng(0)
    x, y = random.integers(-150, 150, (2, 504)).astype(np.int16)
    choice = np.where(y < -20, 2, np.where(x < 0, 1, 3)).astype(np.uint8)
    struct = {
        "config": np.full(504, 5, np.uint8),
        "estD": choice,
        "estC": random.integers(1, 5, 504, np.uint8),
        "target_x": x,
        "target_y": y,
        "theta": 1.0,
    }
    Path("EXP2").mkdir()
    savemat("EXP2/S4_log.mat", {"trl": struct})
    (fitted,) = quick_fit("max", "EXP2")
    assert fitted["participant"] == "S4"
    from_x_alone = -504 * (np.log(4) + entropy(np.bincount(y < -20)))  # the best that a model blind to y can do
    assert fitted["log_likelihood"] > from_x_alone + 30
    Path("EXP2/S5_log.mat").write_text("not MATLAB")
    with pytest.raises(ValueError, match=r"S5_log\.mat is not a MATLAB file"):
        load("EXP2")


def test_a_file_with_no_task_column_is_task_b_only_if_its_stimuli_say_so():
    trials = simulated_people("bayes", "gabor", 1, 1200, 0)[0].trials
    random = np.random.default_rng(0)
    trials["category"] = random.integers(2, size=1200)
    in_b = trials["task"] == "B"
    trials["orientation"] = random.normal(
        np.where(in_b, 0, 8 * trials["category"] - 4), np.where(in_b, 3 + 9 * trials["category"], 5)
    )
    assert set(load(trials[in_b].drop(columns="task")).trials["task"]) == {"B"}
    assert quick_fit("bayes", trials[in_b].drop(columns="task"))[0]["trials"] == in_b.sum()
    with pytest.raises(ValueError, match="no column task"):
        load(trials.drop(columns="task"))


def test_named_data_download_once_with_checksums(monkeypatch, tmp_path):
    name = "adler-ma-2018/data_Adler_2018_Expt2.csv"
    served = (
        tmp_path
        / "site/wtadler/confidence/7ac4da2d15605c6a083f53726caa62e4493693f1/human_data/for_rahnev_database"
        / Path(name).name
    )
    served.parent.mkdir(parents=True)
    served.write_text(CLEAN)
    monkeypatch.delenv("COGZOO_DATA", raising=False)
    with pytest.raises(OSError, match=f"save them as FOLDER/{name} and so on, and set COGZOO_DATA"):
        load("adler-ma-2018-exp2")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            monkeypatch.setenv("COGZOO_DATA_HOST", f"http://127.0.0.1:{server.server_port}")
            with pytest.raises(ValueError, match="does not match the known hash"):
                load("adler-ma-2018-exp2")
            monkeypatch.setattr(published, "checksums", lambda: {name: hashlib.sha256(served.read_bytes()).hexdigest()})
            assert len(load("adler-ma-2018-exp2").trials) == 3
        finally:
            server.shutdown()
    assert len(load("adler-ma-2018-exp2").trials) == 3


@pytest.mark.parametrize(
    ("old", "new", "message"), [(",A", ",C", "row 3, column task"), ("Difficulty", "Hardness", "no column difficulty")]
)
def test_a_table_that_is_not_quite_the_gabors_is_no_gabor_table(old, new, message):
    Path("other.csv").write_text(CLEAN.replace(old, new))
    assert load("other.csv").task == "categorization"
    with pytest.raises(ValueError, match=message):
        load("other.csv", "gabor")


def test_every_experiment_has_its_checksums():
    counts = [sum(file.startswith(start) for file in published.checksums()) for start in published.NAMES.values()]
    assert counts == [13, 11, 11, *[1] * 15]


def test_the_real_files_load(human_data):
    clouds, gabors = load(human_data / "li-ma-2020/EXP3"), load("gabor")
    assert [len(trials) for _, trials in clouds.participants()] == [480] * 11
    assert (gabors.trials["participant"].nunique(), round(gabors.trials["rt"].median(), 1) > 0) == (8, True)

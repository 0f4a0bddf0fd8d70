"""The trial ledger and registrations."""

import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import veridic as api
from mcp_session import serve
from python_api import bars
from searching import CROSS, WINDOWS, cross, grid
from strategy_project import check
from trying import PRICES, ask, assert_replays, desk, refusal, run, trials, verify

LEDGER = ".veridic/ledger.jsonl"
# Written by version 0.1.0, and never to be written again.
KEPT = Path(__file__).parent / "logs/0.1.0/trials"
REGISTER = ["register", "--hypothesis", "Prices follow a cycle"]


@pytest.fixture
def project(veridic, tmp_path):
    return desk(veridic, tmp_path)


def count(project, *flags, **options):
    return trials(project.certificate("--quick", "--ledger", *flags, **options))


@pytest.mark.parametrize("is_repository", [True, False])
def test_a_change_of_folder_resets_nothing(project, is_repository):
    top, below = project.folder, project.folder / "notes"
    below.mkdir()
    if is_repository:
        (top / ".git").mkdir()

    def count_in(folder, stop):
        given = ["--ohlcv", project.prices, "--strategy", top / "s.py", "--sl-pct", stop]
        done = project.veridic("verify", *given, "--quick", "--json", "--ledger", cwd=folder)
        return trials(json.loads(done.stdout))

    first, second = (below, top) if is_repository else (top, below)
    assert [count_in(first, 2), count_in(second, 3)] == [1, 2]
    assert (top / LEDGER).is_file() and not (below / LEDGER).exists()
    project.veridic(*REGISTER, cwd=first)
    project.veridic(*REGISTER, cwd=second)
    assert [it.parents[1] for it in top.rglob("registrations.jsonl")] == [top]
    (below / ".git").mkdir()
    assert count_in(below, 4) == 1


def test_each_variant_counts_once_and_a_dropped_row_resets_nothing(project):
    assert count(project, env={"VERIDIC_AUTHOR": "ana"}) == 1
    project.write("copy.py", '"""The same."""\n# dressed up\n' + CROSS.replace('"', "'"))
    assert count(project, "--commission-bps", 1, strategy="copy.py") == 1
    assert count(project, "--sl-pct", 2) == 2
    PRICES.drop(PRICES.index[400]).to_csv(project.prices)
    project.write("s.py", CROSS.replace("slow=20", "slow=21"))
    assert count(project) == 3
    bars(900, seed=7).to_csv(project.prices)
    assert count(project) == 1
    lines = (project.folder / LEDGER).read_text().splitlines()[1:4]
    _, tried, scored = (json.loads(line)["entry"] for line in lines)
    assert tried["tried"]["stamp"]["author"] == "ana"
    assert tried["tried"]["stamp"]["host"] == os.uname().nodename
    assert list(scored["scored"]["sharpes"]) == [tried["tried"]["variants"][0]["id"]]


def test_a_replay_needs_no_ledger_and_adds_no_trial(project):
    verify(project, "--ledger", signals="b.csv")
    first = verify(project, "--ledger", "--out", "first.json")
    assert trials(first) == 2 and str(project.folder) not in json.dumps(first)
    assert verify(project, "--ledger")["certificate_id"] == first["certificate_id"]
    assert trials(verify(project, "--ledger", "--n-trials", 9, signals="c.csv")) == 9
    before = (project.folder / LEDGER).read_bytes()
    assert_replays(project, "first.json")
    assert (project.folder / LEDGER).read_bytes() == before
    assert trials(verify(project, "--trials-from", f"ledger:{LEDGER}")) == 3
    flags = ["--ohlcv", "prices.csv", "--signals", "a.csv", "--ledger", "--out", LEDGER]
    assert "overwrite an input" in refusal(project, "verify", *flags)


def test_a_search_counts_even_if_it_never_finishes(project):
    project.write("hangs.py", "def signal(df, fast, slow):\n    while True:\n        pass\n")
    project.error(*grid(), "--ledger", "--timeout", 0.5, strategy="hangs.py")
    assert trials(verify(project, "--ledger")) == 13
    swept = ["sweep", "--ohlcv", "prices.csv", "--ledger"]
    ask(project, *swept, "--strategy", "s.py", "--grid", json.dumps(WINDOWS), "--holdout")
    assert count(project, *grid()[1:]) == 25
    ask(project, *swept, "--sma", '{"fast": [3, 4], "slow": 30}')
    assert trials(verify(project, "--ledger")) == 27


def test_a_team_shares_one_file(project):
    def member(slow):
        cross(PRICES, 4, slow).rename("position").to_csv(project.folder / f"{slow}.csv")
        return trials(verify(project, "--ledger", "drive/all.jsonl", signals=f"{slow}.csv"))

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(member, range(10, 40, 5))) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("mode, is_shared", [(0o775, True), (0o755, False), (0o1777, False)])
def test_a_new_ledger_is_as_shared_as_its_folder(project, veridic_bin, mode, is_shared):
    drive = project.folder / "drive"
    drive.mkdir()
    drive.chmod(mode)
    words = ["verify", "--ohlcv", "prices.csv", "--signals", "a.csv", "--ledger", "drive/l.jsonl"]
    subprocess.run([veridic_bin, *words], cwd=project.folder, umask=0o022, check=False)
    assert (drive / "l.jsonl").stat().st_mode & 0o777 == (0o664 if is_shared else 0o644)


def test_a_search_that_is_killed_leaves_its_trials_and_no_result(project, veridic_bin, veridic_env):
    project.write("hangs.py", "import time\ndef signal(df, fast, slow):\n    time.sleep(600)\n")
    words = ["verify", "--ohlcv", "prices.csv", "--strategy", "hangs.py", *grid(), "--ledger"]
    ledger, env = project.folder / LEDGER, veridic_env | {"TMPDIR": str(project.scratch)}
    line = [veridic_bin, *map(str, words), "--out", "c.json"]
    with subprocess.Popen(line, cwd=project.folder, env=env) as search:
        while search.poll() is None and not (ledger.exists() and "tried" in ledger.read_text()):
            time.sleep(0.05)
        search.kill()
    assert not (project.folder / "c.json").exists()
    assert trials(verify(project, "--ledger")) == 13


def test_the_files_of_an_earlier_version_still_open(project):
    shutil.copytree(KEPT, project.folder, dirs_exist_ok=True)
    registration = ["--registration", "600a49093df6", "--registrations", "registrations.jsonl"]
    assert trials(verify(project, "--ledger", "ledger.jsonl")) == 1
    second = verify(project, "--ledger", "ledger.jsonl", *registration, signals="b.csv")
    assert trials(second) == 2 and check(second, "preregistration")["details"]["came_first"]
    query = ["oracle", "query", "--ohlcv", "prices.csv", "--file", "oracle.jsonl", "--signals"]
    assert [ask(project, *query, it)["repeat"] for it in ("a.csv", "b.csv")] == [True, False]
    later = (KEPT / "ledger.jsonl").read_text().replace("veridic-log/1", "veridic-log/2")
    project.write("later.jsonl", later)
    assert "veridic-log/2" in project.error("--ledger", "later.jsonl")


def test_an_edited_ledger_fails_and_another_file_is_refused(project):
    for name in "ab":
        verify(project, "--ledger", signals=f"{name}.csv")
    lines = (project.folder / LEDGER).read_text().splitlines(keepends=True)
    (project.folder / LEDGER).write_text("".join(lines[:-2]))
    certificate = verify(project, "--ledger", "--out", "c.json")
    assert check(certificate, "trial_ledger")["status"] == "fail"
    assert certificate["verdict"] == "NEEDS_MORE_EVIDENCE" and LEDGER not in str(certificate)
    assert_replays(project, "c.json")
    before = (project.folder / "b.csv").read_bytes()
    assert "b.csv" in project.error("--ledger", "b.csv")
    assert (project.folder / "b.csv").read_bytes() == before
    assert "--ledger" in refusal(project, "verify", ".", "--ledger")


def registered(project, id, *flags):
    certificate = project.certificate("--quick", "--registration", id, *flags)
    details = check(certificate, "preregistration")["details"]
    return details["matches"], details["came_first"]


def test_a_certificate_says_if_its_registration_matches_and_came_first(project):
    early = ask(project, *REGISTER, "--strategy", "s.py", "--n-trials", 1)["id"]
    project.write("s.py", CROSS + "# a comment\n")
    assert registered(project, early, "--ledger", "--out", "c.json") == (True, True)
    assert registered(project, early, "--n-trials", 2) == (False, None)
    late = ask(project, *REGISTER, "--strategy", "s.py", "--params", json.dumps(WINDOWS))["id"]
    assert registered(project, late, "--ledger", *grid()[1:]) == (True, False)
    assert registered(project, late, "--grid", '{"fast": [3, 4]}')[0] is False
    assert late in project.error("--registration", "absent")
    (project.folder / ".veridic/registrations.jsonl").rename(project.folder / "moved.jsonl")
    assert_replays(project, "c.json")
    project.write("s.py", CROSS.replace("fast=5", "fast=6"))
    assert registered(project, early, "--registrations", "moved.jsonl")[0] is False
    assert "--hypothesis" in refusal(project, "register", "--hypothesis", " ")
    assert "--registration" in run(project, *REGISTER).stdout


def test_python_and_agents_keep_the_same_books(project, package, veridic_bin, veridic_env):
    def rule(df):
        return (df.close > df.close.rolling(10).mean()) * 1.0

    file, ledger = project.folder / "r.jsonl", project.folder / LEDGER
    made = api.register("Trends last", rule, file=file)
    books = {"ledger": ledger, "registration": made.id, "registrations": file}
    assert (
        api.verify_strategy(PRICES, rule, quick=True, **books)
        .check("preregistration")
        .details.holds
    )
    with serve(veridic_bin, veridic_env, project.folder) as session:
        id = session.call("register_hypothesis", hypothesis="Cycles", params=WINDOWS)["id"]
        inputs = {"ohlcv": "prices.csv", "signals": "a.csv", "out": "c.json"}
        session.call("verify_strategy", **inputs, ledger=LEDGER, registration=id)
        assert ".jsonl" in session.error("verify_strategy", **inputs, ledger="notes.txt")
    assert trials(json.loads((project.folder / "c.json").read_text())) == 2

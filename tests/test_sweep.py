"""`veridic sweep`."""

import csv
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import veridic as api
from searching import CROSS, PAIRS, WINDOWS, cross, cycling, project_with
from veridic import _resident

PRICES = cycling()
SMA = ["--sma", json.dumps(WINDOWS)]
CODE = ["--strategy", "s.py", "--grid", json.dumps(WINDOWS)]
FIGURES = ["total_return", "sharpe_annualized", "max_drawdown", "n_closed_trades"]


@pytest.fixture
def project(veridic, tmp_path):
    return project_with(veridic, tmp_path, PRICES)


def run(project, *flags):
    return project.veridic("sweep", "--ohlcv", "prices.csv", *flags, cwd=project.folder)


def table(project, *flags):
    done = run(project, *flags, "--json")
    assert done.returncode == 0, done.stdout
    return json.loads(done.stdout)


def figures(row):
    return [row[name] for name in FIGURES]


@pytest.mark.parametrize("flags", [[], ["--sl-pct", 2, "--holdout", "--size-fraction", 0.5]])
def test_averages_code_and_columns_give_the_same_table(project, flags):
    columns = pd.DataFrame({f"v{at}": cross(PRICES, **pair) for at, pair in enumerate(PAIRS)})
    columns.assign(close=PRICES.close).iloc[::-1].to_csv(project.folder / "columns.csv")
    sources = [SMA, CODE, ["--signals", "columns.csv"]]
    tables = [table(project, *source, *flags) for source in sources]
    assert tables[0]["hashes"]["rows"] == tables[1]["hashes"]["rows"]
    assert tables[0]["holdout"] == tables[1]["holdout"]
    assert [row["params"] for row in tables[0]["rows"]] == PAIRS
    assert list(map(figures, tables[0]["rows"])) == list(map(figures, tables[2]["rows"]))


def test_rows_and_the_holdout_equal_single_verifications():
    settings = {"periods_per_year": 252, "warmup_bars": 60}
    found = api.sweep(PRICES, sma=WINDOWS, holdout=True, impact_bps=3, **settings)
    positions, settings["slippage_bps"] = cross(PRICES, **found.best.params), 8
    before = api.verify_strategy(PRICES[:630], signals=positions[:630], **settings)
    after = api.verify_strategy(PRICES, signals=positions, **settings | {"warmup_bars": 630})
    assert figures(found.best) == pytest.approx(figures(before.metrics), rel=1e-10)
    assert figures(found.holdout.rows[0]) == pytest.approx(figures(after.metrics), rel=1e-10)
    assert found.to_frame().total_return.idxmax() == tuple(found.best.params.values())


def test_python_sweeps_arrays_and_universes():
    array = np.column_stack([cross(PRICES, **pair) for pair in PAIRS])
    of_array, of_averages = api.sweep(PRICES, signals=array), api.sweep(PRICES, sma=WINDOWS)
    assert list(map(figures, of_array.rows)) == list(map(figures, of_averages.rows))
    frames = {"A": PRICES, "B": (1e4 / PRICES[:500]).rename(columns={"high": "low", "low": "high"})}
    found = api.sweep(frames, sma={"fast": range(5, 7), "slow": [20]})
    signals = pd.concat({name: cross(it, 5, 20) for name, it in frames.items()}, names=["symbol"])
    single = api.verify_strategy(frames, signals=signals)
    assert figures(found.rows[0]) == pytest.approx(figures(single.metrics), rel=1e-10)
    assert found.checklist.shared_cash and not found.checklist.lookahead_tested
    assert len(api.sweep(frames, sma=WINDOWS, holdout=True).holdout.rows) == 5


def test_python_sweeps_share_a_process_that_follows_the_caller(tmp_path, monkeypatch):
    def rows(prices):
        return api.sweep(prices, sma=WINDOWS).hashes.rows

    tables = [PRICES[: 300 + 50 * at] for at in range(6)]
    alone = [rows(it) for it in tables]
    process = _resident.IDLE[-1].process
    with pytest.raises(api.InputError, match="swap them"):
        api.sweep(PRICES, sma={"fast": [9], "slow": [3]})
    assert rows(tables[0]) == alone[0] and _resident.IDLE[-1].process is process
    os.kill(process.pid, signal.SIGINT)
    process.wait()
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(rows, tables)) == alone and len(set(alone)) == 6
    for at in (0, 1):
        (tmp_path / str(at)).mkdir()
        monkeypatch.chdir(tmp_path / str(at))
        tables[at].to_csv("p.csv")
        assert rows("p.csv") == alone[at]
    os.link("p.csv", b"\xe9.csv")
    assert rows(os.fsdecode(b"\xe9.csv")) == alone[1]
    monkeypatch.setenv("VERIDIC_AUTHOR", "ana")
    api.sweep("p.csv", sma=WINDOWS, ledger="l.jsonl")
    assert '"ana"' in (tmp_path / "1/l.jsonl").read_text()


def test_forked_workers_sweep_apart_and_leave_no_process(project):
    script = """
import multiprocessing, veridic
def fast(window):
    return veridic.sweep("prices.csv", sma={"fast": [window], "slow": [50]}).best.params.fast
fast(1)
with multiprocessing.get_context("fork").Pool(3) as pool:
    assert pool.map(fast, range(1, 30)) == list(range(1, 30))
fast(1)
print(veridic._resident.IDLE[0].process.pid)
"""
    env = os.environ | {"PYTHONPATH": os.path.dirname(api.__path__[0])}
    line = [sys.executable, "-W", "error::ResourceWarning", "-c", script]
    done = subprocess.run(
        line, cwd=project.folder, env=env, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    with pytest.raises(ProcessLookupError):
        os.kill(int(done.stdout), 0)


def test_the_journal_compounds_to_the_result_and_keeps_to_the_session(veridic, tmp_path):
    project = project_with(veridic, tmp_path, cycling(freq="h"))
    found = table(project, *SMA, "--session", "22:00-03:00", "--trades", "trades.csv")
    best, trades = found["rows"][found["top"][0]], pd.read_csv(tmp_path / "trades.csv")
    assert len(trades) == best["n_closed_trades"]
    assert (1 + trades.profit).prod() - 1 == pytest.approx(best["total_return"], rel=2e-3)
    entries, exits = (pd.to_datetime(trades[end], format="ISO8601") for end in ("entry", "exit"))
    assert set(entries.dt.hour) <= {22, 23, 0, 1, 2} and set(exits.dt.hour) - {22, 23, 0, 1, 2}
    assert list(trades.entry_price) == list(cycling(freq="h").open[entries])


def test_the_report_maps_every_pair_and_draws_both_parts(project):
    windows = json.dumps({"fast": [3, 8, 25], "slow": [12, 20, 30, 45]})
    found = table(project, "--sma", windows, "--holdout", "--html", "sweep.html")
    plots = {chart["id"]: chart["plot"] for chart in found["charts"]}
    sharpes = {tuple(row["params"].values()): row["sharpe_annualized"] for row in found["rows"]}
    expected = [[sharpes.get((fast, slow)) for fast in [3, 8, 25]] for slow in [12, 20, 30, 45]]
    assert plots["parameter_map"]["cells"] == expected and expected[0][2] is None
    best = {"equity": found["rows"][found["top"][0]], "holdout": found["holdout"]["rows"][0]}
    for name, row in best.items():
        drawn = plots[name]["lines"][0]["y"][-1]
        assert drawn == pytest.approx(np.log1p(row["total_return"]), rel=1e-4)
    page = (project.folder / "sweep.html").read_text()
    assert all(f'data-chart="{name}"' in page for name in plots) and "On the holdout" in page
    assert "charts" not in table(project, *SMA)


def test_a_columns_name_stays_text_in_the_report(tmp_path):
    api.sweep(PRICES, signals={"<script>": cross(PRICES, 5, 20)}, html=tmp_path / "sweep.html")
    page = (tmp_path / "sweep.html").read_text()
    assert "<script" not in page and "script" in page


def test_an_export_holds_no_formula(project):
    names = ["=1+1", "+SUM(A1)", "-2+3", "@A1", 'a;=1,"b"', "plain"]
    pd.DataFrame(dict.fromkeys(names, -cross(PRICES, 5, 20))).to_parquet(
        project.folder / "v.parquet"
    )
    shown = run(project, "--signals", "v.parquet", "--out", "table.csv")
    assert shown.stdout.startswith("Reject: No variant earns")
    with open(project.folder / "table.csv", newline="") as file:
        heading, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert heading == ["column", *FIGURES]
    assert [row[0] for row in rows] == [f"'{name}" for name in names[:4]] + names[4:]
    assert all(row[1] < 0 for row in rows)


def test_code_that_fails_is_named_and_never_sees_the_holdout(project):
    guard = "\n    assert fast != 5 and (len(df) == 630 or not seen); seen.add(fast)\n    close ="
    project.write("s.py", "seen = set()" + CROSS.replace("\n    close =", guard))
    found = table(project, *CODE, "--holdout")
    assert [it["params"] for it in found["failures"]] == PAIRS[4:8]
    assert len(found["rows"]) == 8 and "--n-trials 12" in found["triage"]["next_action"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--sma", '{"fast": [5], "slwo": [9]}'], "unknown key `slwo`"),
        (["--sma", '{"fast": [5]}'], "`slow` is missing"),
        (["--sma", '{"fast": [0], "slow": [9]}'], "`fast` lists 0"),
        (["--sma", '{"fast": [9], "slow": [5]}'], "swap them"),
        (["--signals", "prices.csv"], "no column of positions"),
        (["--strategy", "s.py"], "--grid"),
        ([*SMA, "--session", "noon"], "two different times"),
        ([*SMA, "--session", "09:00-10:00"], "no bar is stamped within"),
        ([*SMA, "--size-fraction", 2], "raise --max-leverage"),
        ([*SMA, "--fill-fraction", "nan"], "--fill-fraction is NaN"),
        ([*SMA, "--holdout", "--warmup-bars", 700], "--holdout needs 10 bars"),
        ([*SMA, "--out", "x", "--html", "x"], "named for two outputs"),
        ([*SMA, "--out", "prices.csv"], "would overwrite an input"),
    ],
)
def test_bad_input_is_an_error(project, flags, said):
    done = run(project, *flags)
    assert done.returncode == 3 and said in done.stderr, done.stderr

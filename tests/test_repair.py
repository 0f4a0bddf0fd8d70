"""`lint --diff` and `repair`."""

import json
import random
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import repair_traps
import veridic as api
from test_traps import LEAKING
from traps import markets

PEEK = """\
import numpy as np


def signal(df):
    move = df["close"].shift(-1) - df["close"]  # today's, surely
    return np.sign(move)
"""
FITTED = """\
import numpy as np

def signal(df):
    close = df["close"].to_numpy()
    return np.sign(np.fft.irfft(np.fft.rfft(close)[:9], len(close)) - close)
"""


def trending(rows=2500, seed=3):
    """A drift that changes slowly, under four times as much noise."""
    rng = np.random.default_rng(seed)
    drift = pd.Series(rng.normal(0, 0.025, rows)).ewm(alpha=0.02).mean().clip(-0.006, 0.006)
    close = 100 * np.exp((drift + rng.normal(0, 0.01, rows)).cumsum())
    opening = close.shift(1, fill_value=100)
    days = pd.bdate_range("2012-01-02", periods=rows)
    high, low = np.maximum(opening, close) * 1.002, np.minimum(opening, close) * 0.998
    columns = {"open": opening, "high": high, "low": low, "close": close, "volume": 1e6}
    return pd.DataFrame({"timestamp": days, **columns})


@pytest.fixture
def here(tmp_path, veridic):
    class Here:
        folder = tmp_path

        def write(self, name, text):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())

        def run(self, *args):
            return veridic(*args, cwd=tmp_path)

        def fix(self, *flags):
            [fix] = json.loads(self.run("lint", "--diff", "--quick", "--json", *flags).stdout)[
                "fixes"
            ]
            return fix

        def repair(self, out, *flags):
            given = ["--ohlcv=p.csv", "--strategy=s.py", "--out", out, "--quick", "--json"]
            done = self.run("repair", *given, *flags)
            result = json.loads(done.stdout)
            assert done.returncode == result.get("exit_code"), done.stderr
            return result

        def positions(self, name, prices):
            return np.nan_to_num(runpy.run_path(tmp_path / name)["signal"](prices.copy()))

    return Here()


def test_a_lead_is_delayed_and_never_reversed(here):
    source = PEEK.replace("\n", "\r\n")
    here.write("s.py", source)
    prices = trending(200)
    leaking = here.positions("s.py", prices)
    done = here.run("verify", "--suggest-fix", "s.py", "--quick")
    assert done.returncode == 1 and "a fix is proved" in done.stdout
    assert [(it.name, it.read_bytes()) for it in here.folder.iterdir()] == [
        ("s.py", source.encode())
    ]
    diff = here.fix("s.py")["diff"].encode()
    subprocess.run(["git", "apply"], input=diff, cwd=here.folder, check=True)
    assert b"# today's, surely\r\n" in (here.folder / "s.py").read_bytes()
    fixed = here.positions("s.py", prices)
    assert list(fixed[1:]) == list(leaking[:-1]) == list(np.sign(prices.close.diff())[1:])
    assert here.run("lint", "s.py").returncode == 0


def test_only_the_rewrites_that_the_proof_needs_are_offered(here):
    here.write("tools.py", "def trend(x):\n    return x.rolling(9, center=True).mean()\n")
    here.write(
        "s.py",
        "from tools import trend\n\ndef signal(df):\n"
        '    df["shown"] = df["volume"].rank()\n'
        '    return trend(df["close"]).diff() > 0\n',
    )
    fix = here.fix(".")
    changed = [line for line in fix["diff"].splitlines() if line[0] == "+"]
    assert changed == ["+++ b/tools.py", "+    return x.rolling(9).mean()"]


def test_what_cannot_be_proved_is_not_offered(here):
    here.write("s.py", FITTED.replace(" - close)", ' - df["close"].bfill())'))
    fix = here.fix("s.py")
    assert (fix["status"], fix["diff"], len(fix["rejected"])) == ("leaks", "", 1)
    assert "still fails" in fix["reason"]
    here.write("s.py", 'def signal(df):\n    return df["funding_rate"].bfill() * 100\n')
    fix = here.fix("s.py")
    assert fix["status"] == "not_run" and "--ohlcv" in fix["reason"]
    markets.hourly().to_csv(here.folder / "p.csv", index=False)
    assert here.fix("s.py", "--ohlcv=p.csv")["status"] == "no_leak"


def test_a_noisy_trend_is_recovered_and_its_lockbox_opens_once(here):
    prices = trending()
    prices.to_csv(here.folder / "p.csv", index=False)
    here.write("s.py", PEEK)
    first = here.repair("one")
    assert (first["outcome"], first["before"]["verdict"]) == ("REPAIRED", "REJECT")
    assert first["n_trials"] == len(first["candidates"]) + 1 > 7
    assert first["lockbox"]["metrics"]["bars"] == 750 and first["lockbox"]["timing_p"] <= 0.1
    assert (here.folder / "s.py").read_text() == PEEK
    [[(step, size)]] = [it.items() for it in first["steps"]]
    corrected = pd.Series(here.positions("one/strategy_corrected.py", prices))
    assert step == "smooth" and here.positions("one/strategy_repaired.py", prices) == pytest.approx(
        corrected.ewm(span=size, adjust=False).mean().to_numpy()
    )
    assert "Equity before and after" in (here.folder / "one/report.html").read_text()
    for name in ("certificate.json", "certificate-before.json"):
        assert here.run("replay", f"one/{name}").returncode == 0

    assert here.repair("two")["certificate_id"] == first["certificate_id"]
    here.write("s.py", PEEK.replace("(-1)", "(-2)"))
    prices[1:].to_csv(here.folder / "p.csv", index=False)
    again = here.repair("three")
    assert again["outcome"] == "REPAIRED_NO_EDGE" and "opened" in again["reason"]
    assert again["n_trials"] > first["n_trials"]


def test_a_correction_is_replayed_again_only_if_the_copy_gives_other_positions(here):
    trending(900).to_csv(here.folder / "p.csv", index=False)
    here.write("s.py", PEEK)
    same = here.repair("same", "--budget=0")
    assert same["changes"] and not same["steps"]
    # This replays every bar that the certificate speaks of.
    assert here.run("replay", "same/certificate.json").returncode == 0

    renamed = "np.sign(list(df.close).pop() - df.close) if 'repaired' in __file__ else "
    here.write("s.py", PEEK.replace("return ", f"return {renamed}"))
    here.repair("other", "--budget=0")
    checks = json.loads((here.folder / "other/certificate.json").read_text())["checks"]
    assert {it["id"]: it["status"] for it in checks}["lookahead_truncation"] == "fail"


def test_a_lockbox_does_not_vouch_for_a_copy_that_trades_otherwise(here):
    trending(900).to_csv(here.folder / "p.csv", index=False)
    renamed = "np.sign(df.close.diff(3)) if 'repaired' in __file__ else "
    here.write("s.py", PEEK.replace("return ", f"return {renamed}"))
    assert here.repair("other", "--budget=0")["outcome"] != "REPAIRED"
    checks = json.loads((here.folder / "other/certificate.json").read_text())["checks"]
    assert {it["id"]: it["status"] for it in checks}["repair_parity"] == "fail"


def test_every_step_gives_in_python_what_was_judged_in_rust(here):
    prices = markets.universe()
    day = prices.groupby("timestamp").ngroup()
    for column in ("open", "high", "low", "close"):
        prices[column] *= np.exp(0.003 * day)
    prices.to_csv(here.folder / "p.csv", index=False)
    here.write("s.py", "def signal(df):\n    return (df.close > df.open) * 3\n")
    here.write("policy.toml", "rules.max_drawdown = 0.001")
    costs = ["--slippage-bps=15", "--warmup-bars=20", "--periods-per-year=252"]
    result = here.repair(
        "out", *costs, "--aum=1e12", "--rebalance-every=10", "--policy=policy.toml"
    )
    assert here.run("replay", "out/certificate.json").returncode == 0

    twins = runpy.run_path(Path(__file__).parents[1] / "crates/veridic-repair/python/steps.py")
    plain = {
        "band": ("band", 0.25),
        "cap_for_capacity": ("cap", 0.1),
        "cap_for_risk": ("cap", 0.5),
        "target_volatility": ("target_volatility", 0.1 / 252**0.5),
    }
    early = prices[day < 350]
    early.to_csv(here.folder / "early.csv", index=False)
    for candidate in result["candidates"][1:]:
        weights = twins["repair_weights"](here.positions("s.py", early), early, False, -np.inf, 1)
        for step in candidate["steps"]:
            name, *size = (
                plain.get(step, [step]) if isinstance(step, str) else next(iter(step.items()))
            )
            weights = twins[f"repair_{name}"](weights, early, *size)
        early[["timestamp", "symbol"]].assign(signal=weights).to_csv(
            here.folder / "w.csv", index=False
        )
        done = here.run("verify", "--ohlcv=early.csv", "--signals=w.csv", *costs, "--json")
        sharpe = json.loads(done.stdout)["metrics"]["sharpe_annualized"]
        assert sharpe == pytest.approx(candidate["sharpe_annualized"], 1e-8), candidate["name"]
    assert sum(len(it["steps"]) == 1 for it in result["candidates"]) == 13


def test_a_label_that_was_left_in_the_prices_is_not_repaired(here):
    prices = trending(900)
    prices.assign(label=prices.close.shift(-20) - prices.close).to_csv(here.folder / "p.csv")
    body = "r = df.close.pct_change()\n    return np.sign(df.label) * (r.abs() < 2.5 * r.std())"
    here.write("s.py", f"import numpy as np\ndef signal(df):\n    {body}\n")
    assert here.repair("out")["outcome"] in ("NOT_REPAIRABLE", "REPAIRED_NO_EDGE")


def test_runs_that_end_early(here):
    trending(400).to_csv(here.folder / "p.csv", index=False)
    here.write("s.py", "import numpy as np\ndef signal(df):\n    return np.random.rand(len(df))\n")
    assert here.repair("random")["outcome"] == "NOT_REPAIRABLE"
    here.write("s.py", "def signal(df):\n    return df.tip\n")
    prices = trending(400)
    tipped = prices.assign(tip=np.sign(prices.close.diff().shift(-1)))
    tipped.to_csv(here.folder / "p.csv", index=False)
    stored = here.repair("stored")
    assert (stored["outcome"], stored["changes"]) == ("NOT_REPAIRABLE", [])
    here.write("s.py", "def signal(df):\n    return df.close * 0\n")
    flat = here.repair("flat")
    assert (flat["outcome"], flat["exit_code"]) == ("NOTHING_TO_REPAIR", 2)
    assert not list(here.folder.glob("*/*.py"))
    for flag in ("--out=flat", "--budget=25", "--dev-fraction=1", "--aum=nan", "--warmup-bars=270"):
        done = here.run("repair", "--ohlcv=p.csv", "--strategy=s.py", "--quick", flag)
        assert done.returncode == 3 and flag.split("=")[0] in done.stderr


def test_python_and_a_universe_in_a_package(here, package, monkeypatch):
    monkeypatch.chdir(here.folder)
    here.write("desk/tools.py", 'def by(df):\n    return df.groupby("symbol")["close"]\n')
    here.write(
        "desk/s.py",
        "from .tools import by\n\ndef signal(df):\n    return by(df).shift(-1) > df.close\n",
    )
    prices = markets.universe()
    assert '.groupby(df["symbol"])' in api.suggest_fix("desk/s.py", prices, quick=True).diff
    found = api.repair(prices, "desk/s.py", out="out", quick=True, aum=1e12, rebalance_every=8)
    assert (found.outcome, len(found.candidates)) == ("REPAIRED_NO_EDGE", 25)
    assert found.report.check("repair_parity").status == "pass"
    assert found.source == (here.folder / "out/desk/strategy_repaired.py").read_text()


def test_the_demo_shows_three_outcomes(here):
    results = json.loads(here.run("repair", "--demo", "--out", "kept", "--json").stdout)
    assert {name: it["outcome"] for name, it in results.items()} == {
        "peek.py": "REPAIRED",
        "zscore.py": "REPAIRED_NO_EDGE",
        "channel.py": "NOT_REPAIRABLE",
    }
    assert (here.folder / "kept/peek-out/repair.diff").is_file()


@pytest.mark.parametrize("name", random.Random(1).sample(LEAKING, 4))
def test_no_trap_is_repaired_on_a_random_walk(name, veridic_bin, tmp_path):
    result = repair_traps.repair(veridic_bin, name, tmp_path)
    assert result["outcome"] in ("REPAIRED_NO_EDGE", "NOT_REPAIRABLE"), result["reason"]

"""`veridic alpha`, end to end. Each check's false alarms and power are calibrated in Rust."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import veridic as api
from rankings import Universe, long

GIVEN = ["alpha", "--ohlcv", "universe.csv", "--scores", "scores.csv"]
MOMENTUM = """
def score(df):
    return df.groupby("symbol")["close"].pct_change(20)

def signal(df):
    return score(df).gt(0) / 30
"""


@pytest.fixture
def alpha(veridic, tmp_path):
    """Judges a universe. Tables given by flag are written first. `checks` come back by id."""

    def run(universe, *flags, **tables):
        universe.write(tmp_path)
        for flag, table in tables.items():
            table.to_csv(tmp_path / f"{flag}.csv", index=False)
            flags = (*flags, f"--{flag.replace('_', '-')}", f"{flag}.csv")
        done = veridic(*GIVEN, *flags, "--json", "--out", "alpha.json", cwd=tmp_path)
        if done.returncode == 3:
            return done.stderr
        report = json.loads(done.stdout)
        return report | {"checks": {check["id"]: check for check in report["checks"]}}

    return run


def statuses(report, *ids):
    return [report["checks"][it]["status"] for it in ids]


def details(report, check):
    return report["checks"][check]["details"]


def returns_table(dates, **columns):
    return pd.DataFrame({"date": dates, **columns})


def spread(universe):
    """Top fifth less bottom fifth, from close to close."""
    buckets = universe.scores.apply(lambda row: pd.qcut(row, 5, labels=False), axis=1).shift()
    moves = universe.close.pct_change()
    return (moves[buckets == 4].mean(axis=1) - moves[buckets == 0].mean(axis=1)).dropna()


def with_context(universe):
    rng, dates, names = np.random.default_rng(5), universe.close.index, universe.close.columns
    noise = rng.normal(3e-4, 0.005, (3, len(dates)))
    return {
        "book": returns_table(dates, trend=noise[0], carry=noise[1]),
        "factors": returns_table(dates, value=noise[2], RF=1e-4),
        "existing_scores": long(Universe(seed=2).scores, "old"),
        "membership": pd.DataFrame({"symbol": names, "start": "2010-01-01", "end": None}),
        "groups": pd.DataFrame({"symbol": names, "group": [*"ABC"] * 10, "As Of": "2018-06-30"}),
        "exchanges": pd.DataFrame({"symbol": names, "exchange": ["XNYS", "XTKS", "16:30"] * 10}),
        "second_source": long(universe.close.round(2), "close"),
    }


def test_with_every_input_every_check_runs_and_the_certificate_replays(alpha, veridic, tmp_path):
    flags = "--aum 1e5 --claim-ir 4 --discovery-date 2020-01 --n-trials 5 --ledger l.jsonl"
    report = alpha(Universe(), *flags.split(), **with_context(Universe()))
    needs_code = "It needs the code"
    skipped = [it for it in report["checks"].values() if it["status"] == "skip"]
    assert [it["id"] for it in skipped if needs_code not in it["summary"]] == ["bar_construction"]
    assert statuses(report, "classification_lookahead", "universe_lookahead") == ["pass"] * 2
    assert report["verdict"] == "PASS_WITH_WARNINGS"
    standings = [level["standing"] for level in report["readiness"]["levels"]]
    assert standings == ["met", "not_assessed", *["met"] * 6, "not_assessed"]
    assert re.match(r"Readiness 1 of 9.*Level 2.*--scores FILE\.py", report["conclusion"])

    one_core = {"RAYON_NUM_THREADS": 1}
    assert veridic("replay", "alpha.json", cwd=tmp_path, env=one_core).returncode == 0
    with_context(Universe())["book"][1:].to_csv(tmp_path / "book.csv", index=False)
    assert veridic("replay", "alpha.json", "--input", "book=book.csv", cwd=tmp_path).returncode == 4


def test_missing_evidence_names_its_input(alpha):
    report = alpha(Universe(steps=150))
    for check, flag in [
        ("market_impact", "--aum"),
        ("marginal_sharpe", "--book"),
        ("min_backtest_length", "--n-trials"),
        ("group_split", "--groups"),
    ]:
        assert report["checks"][check]["summary"].startswith(f"Not assessed: it needs {flag}")
    assert "next close" not in str(report["readings"])
    reduced = alpha(Universe(steps=150), "--signal-only")
    assert reduced["checks"]["signal_placebo"] == report["checks"]["signal_placebo"]
    assert "--signal-only" in reduced["checks"]["residual_alpha"]["summary"]


def test_the_portfolio_and_its_regression_agree_with_pandas_and_statsmodels(alpha):
    universe = Universe(steps=300)
    own, rng = spread(universe), np.random.default_rng(3)
    factor = 0.3 * own + rng.normal(0, 0.005, len(own))
    factors = returns_table(own.index, value=factor.to_numpy())
    report = alpha(universe, "--commission-bps", 0, "--slippage-bps", 0, factors=factors)
    assert report["metrics"]["total_return"] == pytest.approx((1 + own).prod() - 1, rel=1e-5)
    track = report["track"]
    assert [track["mean"], track["deviation"]] == pytest.approx([own.mean(), own.std()], rel=1e-5)
    fit = sm.OLS(own[1:], sm.add_constant(factor[1:])).fit(cov_type="HAC", cov_kwds={"maxlags": 5})
    found = details(report, "residual_alpha")
    assert [found["t"], found["r_squared"]] == pytest.approx([fit.tvalues.iloc[0], fit.rsquared])


def test_with_opens_nothing_is_earned_before_the_next_open(alpha):
    universe = Universe(persistence=0, ic=0.1)
    overnight = universe.prices().assign(open=lambda it: it.close, high=1e6, low=1e-6)
    report = alpha(universe, ohlcv=overnight)
    assert statuses(report, "ic", "signal_placebo") == ["pass", "fail"]


def test_tomorrows_return_is_rejected_as_implausible(alpha):
    universe = Universe(steps=100)
    universe.scores = universe.close.pct_change().shift(-1)
    report = alpha(universe)
    assert (report["verdict"], *statuses(report, "implausible_ic")) == ("REJECT", "fail")
    assert "implausible_ic" in report["conclusion"]


def test_an_hourly_signal_that_lives_one_bar(alpha):
    report = alpha(Universe(persistence=0, ic=0.1, step="h"))
    assert report["metrics"]["periods_per_year"] == pytest.approx(8766)
    assert details(report, "ic_decay")["half_life_bars"] == pytest.approx(1, abs=0.3)
    assert statuses(report, "bar_construction", "rebalance_timing_luck") == ["pass", "skip"]


def test_assumed_costs_withhold_the_pass_and_stated_ones_reject(alpha):
    fast = Universe(persistence=0, ic=0.05)
    assumed, stated = alpha(fast), alpha(fast, "--commission-bps", 5)
    assert "assumed costs" in assumed["checks"]["net_profitability"]["summary"]
    assert (assumed["verdict"], stated["verdict"]) == ("NEEDS_MORE_EVIDENCE", "REJECT")
    assert assumed["readiness"]["levels"][2]["standing"] == "not_met"


def test_a_profit_that_needs_the_scored_close_passes_only_with_opens(alpha):
    fast, free = Universe(persistence=0, ic=0.1), ("--commission-bps", 0, "--slippage-bps", 0)
    for costs in [(), free]:
        report = alpha(fast, *costs)
        assert report["verdict"] == "NEEDS_MORE_EVIDENCE"
        assert "very close" in report["checks"]["net_profitability"]["summary"]
    prices = fast.prices().assign(high=1e6, low=1e-6)
    opens = prices.groupby("symbol")["close"].shift().fillna(prices["close"]) * 1.0001
    assert alpha(fast, ohlcv=prices.assign(open=opens))["verdict"] == "PASS_WITH_WARNINGS"


def test_a_table_cannot_be_proved(alpha):
    assert "nothing would be proved" in alpha(Universe(steps=80), "--prove")


def test_noise_and_a_short_history_do_not_pass(alpha):
    for universe in [Universe(ic=0), Universe(steps=15), Universe(symbols=3, ic=0)]:
        assert alpha(universe)["verdict"] in ("NEEDS_MORE_EVIDENCE", "REJECT")


def test_long_wide_and_shuffled_scores_are_the_same(alpha):
    universe = Universe(steps=100)
    universe.scores = universe.scores.iloc[::2].mask(universe.scores > 2)
    shuffled = long(universe.scores, "z").sample(frac=1, random_state=0)
    reports = [alpha(universe, scores=it) for it in [shuffled, universe.scores.reset_index()]]
    assert reports[0]["checks"] == reports[1]["checks"] == alpha(universe)["checks"]
    assert len({it["reproducibility"]["hashes"]["scores"] for it in reports}) == 1


def test_a_score_dated_between_bars_counts_from_the_next(alpha):
    universe = Universe(steps=200)
    universe.scores = universe.scores[universe.scores.index.day_of_week == 0]
    on_sundays = long(universe.scores.shift(-1, freq="D"), "score")
    assert alpha(universe, scores=on_sundays)["checks"] == alpha(universe)["checks"]


def test_listings_delistings_and_missing_bars_are_traded_through(alpha):
    universe = Universe(steps=600)
    universe.close.iloc[:100, :5] = universe.close.iloc[400:, 5:10] = np.nan
    universe.close = universe.close.mask(np.random.default_rng(0).random((600, 30)) < 0.02)
    report = alpha(universe, "--aum", 1e5)
    assert statuses(report, "signal_placebo", "market_impact", "neutrality") == ["pass"] * 3
    assert statuses(report, "universe_lookahead") == ["skip"]


def test_a_monthly_book_meets_compounded_returns(alpha):
    universe = Universe(symbols=10, steps=1400)
    monthly = (1 + spread(universe)).resample("ME").prod() - 1
    book = returns_table(monthly.index, **{"return": monthly.to_numpy()})
    report = alpha(universe, "--commission-bps", 0, "--slippage-bps", 0, book=book)
    assert details(report, "book_correlation")["correlation"] == pytest.approx(1, abs=1e-4)
    assert statuses(report, "marginal_sharpe") == ["warn"]


SMALL = Universe(steps=80)
SCORES, NAMES, DATES = long(SMALL.scores, "score"), SMALL.close.columns, SMALL.close.index
BAD = {
    'no symbol "ZZZ"': {"scores": SCORES.replace("S03", "ZZZ")},
    "line 2402 repeats the score of scores.csv line 9": {
        "scores": pd.concat([SCORES, SCORES[7:8]])
    },
    "after the last price": {"scores": SCORES.replace(DATES[-1], pd.Timestamp("2030-01-01"))},
    "is infinite": {"scores": SCORES.assign(score=np.inf)},
    "rank nothing": {"scores": SCORES.assign(score=1.0)},
    "--score-column": {"scores": SCORES.rename(columns={"score": "a"}).assign(b=2.5)},
    "which symbol": {"scores": SCORES[SCORES.symbol == "S00"].drop(columns="symbol")},
    "at least 3": {"ohlcv": Universe(symbols=2).prices()},
    "--book-unit": {"book": returns_table(DATES, pnl=np.resize([0.4, -0.3, 0.1, -0.25], 80))},
    "no column `end`": {"membership": pd.DataFrame({"symbol": NAMES, "start": "2010-01-01"})},
    "no row for S00": {"groups": pd.DataFrame({"symbol": NAMES[1:], "group": "A"})},
    "repeats S00": {"groups": pd.DataFrame({"symbol": [*NAMES, "S00"], "group": "A"})},
    '"MARS" is not known': {"exchanges": pd.DataFrame({"symbol": NAMES, "exchange": "MARS"})},
    "shares no symbol": {"second_source": SMALL.prices().assign(symbol=lambda it: it.symbol + "x")},
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_input_is_an_error_that_names_the_cause(alpha, cause):
    assert cause in alpha(SMALL, **BAD[cause])


def test_code_is_replayed_and_tied_to_its_strategy(alpha, veridic, tmp_path):
    (tmp_path / "m.py").write_text(MOMENTUM)
    universe = Universe(steps=150)
    report = alpha(universe, "--scores", "m.py", "--quick")
    assert report["readiness"]["levels"][1]["standing"] == "met"
    assert veridic("replay", "alpha.json", cwd=tmp_path).returncode == 0
    (tmp_path / "alpha.json").rename(tmp_path / "code.json")
    universe.scores = universe.close.pct_change(20)
    assert details(alpha(universe), "ic") == details(report, "ic")

    given = ["verify", "--ohlcv", "universe.csv", "--strategy", "m.py", "--quick"]
    veridic(*given, "--out", "strategy.json", cwd=tmp_path)
    pooled = ["dossier", "--certificate", "strategy.json", "--alpha"]
    assert veridic(*pooled, "code.json", cwd=tmp_path).returncode == 0
    refused = veridic(*pooled, "alpha.json", "--out", "other", cwd=tmp_path)
    assert (refused.returncode, "share no code" in refused.stderr) == (3, True)


def test_a_file_of_scores_goes_on_to_a_monitor_and_a_dossier(alpha, veridic, tmp_path):
    alpha(Universe(steps=200))
    live = spread(Universe(steps=400))[200:].rename("return")
    live.to_csv(tmp_path / "live.csv")
    watch = ["monitor", "--certificate", "alpha.json", "--live", "live.csv", "--out", "live.json"]
    assert veridic(*watch, cwd=tmp_path).returncode == 0
    filed = veridic("dossier", "--certificate=alpha.json", "--monitor=live.json", cwd=tmp_path)
    assert (filed.returncode, "Readiness 1 of 9" in filed.stdout) == (0, True)


def test_a_leak_too_weak_for_the_ic_is_named_by_its_line(package):
    def score(df):
        closes = df.groupby("symbol")["close"]
        ahead = closes.shift(-1) / df["close"]
        return closes.pct_change(20) + 0.1 * ahead

    report = api.validate_alpha(Universe(steps=150).prices(), score, quick=True)
    assert (report.verdict, report.readiness.level) == ("REJECT", 1)
    assert report.check("implausible_ic").status == "pass"
    assert "shift(-1)" in report.check("lookahead_perturbation").locations[0].source


def test_python_takes_frames_and_series(package, alpha):
    book = pd.Series(np.random.default_rng(0).normal(0, 0.004, 80), DATES)
    for scores in [SMALL.scores, SMALL.scores.stack(), SCORES]:
        report = api.validate_alpha(SMALL.prices(), scores, book=book)
        assert report.check("ic").details == details(alpha(SMALL), "ic")
        assert report.check("book_correlation").status == "info"


def test_a_reduced_run_refuses_evidence_that_it_would_not_weigh(veridic):
    done = veridic(
        "alpha", "--ohlcv=u.csv", "--scores=s.csv", "--signal-only", "--membership=m.csv"
    )
    assert done.returncode == 3 and "--membership" in done.stderr


def test_the_demo_tells_an_edge_from_noise(veridic):
    reports = json.loads(veridic("alpha", "--demo", "--json").stdout)
    assert reports["edge.csv"]["verdict"] == "PASS_WITH_WARNINGS"
    assert reports["noise.csv"]["verdict"] in ("NEEDS_MORE_EVIDENCE", "REJECT")

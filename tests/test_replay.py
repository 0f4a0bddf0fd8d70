"""The replay's modes and figures, and the forms that a strategy may take."""

import numpy as np
import pandas as pd
import pytest
from strategy_project import HONEST, Project, assert_proved, check
from traps import markets

LEAK = 'return np.sign(df["close"].shift(-3) - df["close"]).fillna(0)'


@pytest.fixture
def project(veridic, tmp_path):
    return Project(veridic, tmp_path)


@pytest.fixture
def longer(veridic, tmp_path):
    return Project(veridic, tmp_path, bars=600)


def test_a_leak_is_located_measured_and_priced(longer):
    longer.strategy(LEAK)
    certificate = longer.certificate()
    found = check(certificate, "lookahead_truncation")
    assert (found["locations"][0]["line"], found["details"]["bars_ahead"]) == (4, 3)
    assert certificate["metrics"]["total_return"] > 1
    assert certificate["replayed"]["bars_checked"] == 600
    assert certificate["replayed"]["total_return"] == 0


def test_the_replayed_result_is_that_of_the_causal_twin(longer):
    longer.strategy('return np.sign(df["close"].mean() - df["close"])')
    replayed = longer.certificate()["replayed"]
    longer.strategy('return np.sign(df["close"].expanding().mean() - df["close"])')
    assert replayed["total_return"] == longer.certificate()["metrics"]["total_return"]


def test_a_partial_replay_prices_a_leak_only_on_bars_that_it_replayed(longer):
    longer.strategy(LEAK)
    replayed = longer.certificate("--quick")["replayed"]
    assert replayed["bars_checked"] < 600
    assert replayed["total_return"] == 0 < replayed["stretch"]["reported"]["total_return"]


@pytest.mark.parametrize(("flags", "bars"), [(["--quick"], 128), ([], 600), (["--prove"], 600)])
def test_coverage_is_stated(longer, flags, bars):
    longer.strategy(HONEST)
    assert f"{bars} of 600 bars replayed" in longer.run(*flags).stdout


def test_a_rare_leak_in_a_long_table_is_screened_out(project):
    rng = np.random.default_rng(3)
    close = 100 * np.exp(np.cumsum(rng.normal(0, 0.001, 100_000)))
    stamps = pd.date_range("2020-01-01", periods=len(close), freq="min")
    pd.DataFrame({"timestamp": stamps, "close": close}).to_csv(project.prices, index=False)
    trend = "c = df.close.to_numpy()\np = np.sign(df.close.diff(20)).fillna(0).to_numpy().copy()\n"
    project.strategy(f"{trend}return p")
    honest = project.certificate()
    assert check(honest, "lookahead_truncation")["status"] == "pass"
    assert "screened for a rare leak" in check(honest, "lookahead_coverage")["summary"]
    # It peeks on 1 bar in 2,000, and only ever to stand aside.
    rare = "at = np.flatnonzero((c * 1e6).astype(int) % 2000 == 0)\n"
    peek = "p[at] *= p[at] * (c.take(at + 1, mode='clip') - c[at]) >= 0\n"
    project.strategy(f"{trend}{rare}{peek}return p")
    assert check(project.certificate(), "lookahead_truncation")["status"] == "fail"


@pytest.mark.parametrize("body", [HONEST, LEAK, "return np.random.rand(len(df))"])
def test_the_id_does_not_depend_on_cores_or_folders(veridic, tmp_path, body):
    ids = set()
    for jobs in ("1", "3"):
        (tmp_path / jobs).mkdir()
        project = Project(veridic, tmp_path / jobs)
        project.strategy(body)
        ids.add(
            project.certificate("--jobs", jobs, env={"RAYON_NUM_THREADS": jobs})["certificate_id"]
        )
    assert len(ids) == 1


def test_the_id_covers_timestamps_and_helpers(project):
    project.write("helper.py", "LAG = 5")
    project.strategy(HONEST, "import helper")
    ids = {project.certificate()["certificate_id"]}
    project.write("helper.py", "LAG = 6")
    ids.add(project.certificate()["certificate_id"])
    prices = pd.read_csv(project.prices, parse_dates=["timestamp"])
    prices.assign(timestamp=prices["timestamp"] + pd.Timedelta(seconds=1)).to_csv(
        project.prices, index=False
    )
    assert len(ids | {project.certificate()["certificate_id"]}) == 3


def test_the_frame_is_as_documented(project):
    prices = markets.hourly().head(160).rename(columns={"close": "Close"})
    prices.assign(note="text", count=range(160)).to_csv(project.prices, index=False)
    body = """
        assert df["timestamp"].dtype.kind == "M" and df.index.equals(pd.RangeIndex(len(df)))
        assert df["close"].dtype == float and df["note"].str.upper().iloc[-1] == "TEXT"
        df["close"] = np.sign(df["close"].diff(5))
        return df.pop("close")
    """
    project.strategy(body)
    assert_proved(project.certificate())


def test_a_universe_result_is_matched_to_its_rows_by_index(project):
    markets.universe().head(700).to_csv(project.prices, index=False)
    hashes = set()
    for frame in (
        "df",
        'df.sort_values("symbol", kind="stable")',
        'df.set_index(["symbol", "timestamp"]).sort_index()',
    ):
        project.strategy(f'return np.sign({frame}.groupby("symbol")["close"].diff(5)) / 8')
        certificate = project.certificate()
        assert_proved(certificate)
        hashes.add(certificate["reproducibility"]["hashes"]["positions"])
    assert len(hashes) == 1


@pytest.mark.parametrize(
    ("file", "imports"),
    [
        ("signal.py", "from lib.rules import side"),
        ("lib/s.py", "from .rules import side"),
        ("lib/s.py", "from lib.rules import side"),
        ("other/s.py", "import sys; sys.path.append('lib'); from rules import side"),
        ("lib/s.py", "import importlib; side = importlib.import_module('ru' + 'les').side"),
    ],
)
def test_local_modules_are_found_however_they_are_imported(project, file, imports):
    project.write("lib/rules.py", "def side(close):\n    return close > close.shift(5)\n")
    project.write(file, f"{imports}\ndef rule(df, params):\n    return side(df.close)\n")
    certificate = project.certificate(strategy=f"{file}:rule")
    assert_proved(certificate)
    assert any(name.endswith("rules.py") for name in certificate["reproducibility"]["hashes"])


@pytest.mark.parametrize(
    "read",
    [
        "os.path.exists('future.csv') and pd.read_csv('future.csv')",
        "__import__('polars').read_csv('future.csv')",
        "os.system('cat future.csv')",
        "__import__('socket').create_connection(('127.0.0.1', 9))",
    ],
)
def test_outside_data_fails_even_if_the_code_carries_on(project, read):
    project.write("future.csv", "close\n1\n")
    project.strategy(f"try:\n    {read}\nexcept Exception:\n    pass\n{HONEST}", "import polars")
    found = check(project.certificate(), "external_data")
    assert (found["status"], found["locations"][0]["line"]) == ("fail", 5)


def test_an_allowed_file_is_readable_hashed_and_listed_as_unchecked(project):
    project.write("lag.txt", "5")
    project.strategy('return np.sign(df["close"].diff(int(open("lag.txt").read())))')
    assert check(project.certificate(), "external_data")["status"] == "fail"
    certificate = project.certificate("--allow", "lag.txt")
    assert check(certificate, "external_data")["status"] == "warn"
    assert "allowed/lag.txt" in certificate["reproducibility"]["hashes"]


def test_stored_positions_are_noticed(longer):
    close = pd.read_csv(longer.prices)["close"]
    future = (close.shift(-1) > close).astype(int).tolist()
    longer.strategy("return STORED[: len(df)]", f"STORED = {future}")
    certificate = longer.certificate()
    assert check(certificate, "data_independence")["status"] == "fail"
    assert check(certificate, "implausible_accuracy")["status"] == "fail"


def test_a_stored_future_behind_a_filter_on_prices_is_not_vouched_for(longer):
    close = pd.read_csv(longer.prices)["close"]
    future = ((close.shift(-10) > close) * 2 - 1).tolist()
    calm = "df.close.pct_change().abs() < df.close.pct_change().abs().rolling(9).max()"
    longer.strategy(f"return np.array(STORED[: len(df)]) * ({calm})", f"STORED = {future}")
    assert check(longer.certificate(), "data_independence")["status"] in ("warn", "fail")


def test_a_column_that_holds_the_future_is_not_vouched_for(longer):
    prices = pd.read_csv(longer.prices)
    prices.assign(target=prices["close"].shift(-1)).to_csv(longer.prices, index=False)
    longer.strategy('return np.sign(df["target"] - df["close"])')
    assert check(longer.certificate(), "implausible_accuracy")["status"] == "fail"


def test_rounding_that_decides_a_tie_is_no_leak(project):
    prices = pd.read_csv(project.prices)
    prices.loc[50:52, ["open", "high", "low", "close"]] = prices.loc[50, "close"]
    prices.to_csv(project.prices, index=False)
    body = """
        close = df["close"].to_numpy()
        mean = np.fft.irfft(np.fft.rfft(close, 512) * np.fft.rfft(np.ones(3) / 3, 512))[: len(df)]
        return np.sign(close - mean)
    """
    project.strategy(body)
    assert_proved(project.certificate())


def test_code_that_answers_only_on_the_real_table_is_no_mere_withholder(project):
    total = pd.read_csv(project.prices)["close"].sum()
    project.strategy(f'assert abs(df["close"].sum() - {total}) < 1e-6\n{LEAK}')
    assert check(project.certificate(), "lookahead_truncation")["status"] == "fail"


def test_asking_whether_the_next_row_begins_a_day_is_no_leak(project):
    body = """
        day = df["timestamp"].dt.day
        return np.sign(df["close"].diff(5)).where(day != day.shift(-1)).ffill()
    """
    project.strategy(body)
    certificate = project.certificate()
    assert check(certificate, "lookahead_truncation")["status"] == "pass"
    assert check(certificate, "live_parity")["status"] == "warn"


def test_one_bar_that_foresees_a_large_move_either_way_is_a_leak(project):
    move = pd.read_csv(project.prices)["close"].pct_change().shift(-1).abs()
    body = f"""
        large = df["close"].pct_change().shift(-1).abs() > {move.max() / 2}
        return np.where(large & (df.index == {move.idxmax()}), -1, 1)
    """
    project.strategy(body)
    assert check(project.certificate(), "lookahead_truncation")["status"] == "fail"


@pytest.mark.parametrize(("fall", "status"), [(0.9, "fail"), (1.0, "pass")])
def test_a_profit_from_foreseeing_halts_needs_more_evidence(project, fall, status):
    days = pd.Series(pd.bdate_range("2021-01-04", periods=300))
    days = days[days.index % 60 < 55]
    after_halt = days.index.isin([61, 121, 181, 241])
    close = pd.Series(1.002, days.index).mask(after_halt, fall).cumprod()
    pd.DataFrame({"timestamp": days, "close": 100 * close}).to_csv(project.prices, index=False)
    project.strategy('return df["timestamp"].diff().shift(-1) <= pd.Timedelta(days=3)')
    assert check(project.certificate(), "closure_foresight")["status"] == status


@pytest.mark.parametrize(("fall", "status"), [(0.9, "fail"), (1.0, "pass")])
def test_a_profit_from_foreseeing_one_symbols_halts_needs_more_evidence(project, fall, status):
    days = pd.Series(pd.bdate_range("2021-01-04", periods=300))
    close = pd.Series(1.002, days.index).mask(days.index % 51 == 41, fall).cumprod()
    halted = pd.DataFrame({"timestamp": days, "symbol": "A", "close": close})[days.index % 51 != 40]
    other = pd.DataFrame({"timestamp": days, "symbol": "B", "close": 1.0002**days.index})
    pd.concat([halted, other]).to_csv(project.prices, index=False)
    body = """
        step = df["timestamp"].rank(method="dense")
        return (step.groupby(df["symbol"]).shift(-2) - step == 2) / 2
    """
    project.strategy(body)
    assert check(project.certificate("--quick"), "closure_foresight")["status"] == status


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("return df.cuts.shift(-2) == df.cuts", "fail"),
        ("return df.cuts.shift(-40) == df.cuts", "fail"),
        # The count's past is all that this needs, though it leaves its last row flat.
        ("return (df.cuts.diff(50) < 2) & (df.index < len(df) - 1)", "pass"),
    ],
)
def test_a_profit_from_foreseeing_a_running_count_needs_more_evidence(project, body, status):
    days = pd.Series(pd.bdate_range("2021-01-04", periods=400))
    is_cut = days.index % 97 == 90
    close = pd.Series(1.003, days.index).mask(is_cut, 0.8).cumprod()
    table = pd.DataFrame({"timestamp": days, "close": close, "cuts": is_cut.cumsum()})
    table.to_csv(project.prices, index=False)
    project.strategy(body)
    found = check(project.certificate("--quick"), "column_foresight")
    assert (found["status"], found["category"]) == (status, "statistics")


def hindsight(project):
    checks = project.certificate("--quick")["checks"]
    return next((it["status"] for it in checks if it["id"] == "hindsight_profit"), None)


def test_a_profit_from_stored_sides_or_picked_dates_needs_more_evidence(longer):
    prices = pd.read_csv(longer.prices, parse_dates=["timestamp"])
    rises = (prices["open"].shift(-21) > prices["open"].shift(-1))[::20]
    longer.strategy(f"return np.repeat({rises.tolist()}, 20)[: len(df)]")
    assert hindsight(longer) == "fail"
    good = prices["timestamp"][np.repeat(rises.to_numpy(), 20)]
    longer.strategy(f"return df.timestamp.isin(pd.to_datetime({good.astype(str).tolist()}))")
    assert hindsight(longer) == "fail"
    hours = (good - pd.Timestamp(0)) // pd.Timedelta("1h")
    body = f'return ((df.timestamp - pd.Timestamp(0)) // pd.Timedelta("1h")).isin({hours.tolist()})'
    longer.strategy(body)
    assert hindsight(longer) == "fail"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("return df.index >= 70", None),
        ("return df.index != 300", "pass"),
        ("return df.index % 24 < 12", None),
        ("return df.timestamp.dt.hour < 12", None),
        ('return (df.close.diff() > 0) & (df.timestamp > "2023-01-05")', "pass"),
        ('return (df.close.diff() > 0) & df.timestamp.between("2023-01-05", "2023-01-20")', None),
    ],
)
def test_holding_calendars_and_test_periods_are_no_hindsight(longer, body, status):
    stamps = pd.read_csv(longer.prices, parse_dates=["timestamp"])["timestamp"]
    close = pd.Series(np.where(stamps.dt.hour < 13, 1.004, 0.998)).cumprod()
    pd.DataFrame({"timestamp": stamps, "close": close}).to_csv(longer.prices, index=False)
    longer.strategy(body)
    assert hindsight(longer) == status


def daily(project, returns, **columns):
    days = pd.bdate_range("2015-01-01", periods=len(returns))
    close = 100 * np.exp(np.cumsum(returns))
    table = {"timestamp": days, "open": np.r_[100, close[:-1]], "close": close, **columns}
    table = pd.DataFrame(table).eval("high = open * 1.1").eval("low = open * 0.9")
    table.to_csv(project.prices, index=False)


def noise(bars):
    return np.random.default_rng(1).normal(0, 0.008, bars)


@pytest.mark.parametrize(("misses", "verdict"), [(7, "NEEDS_MORE_EVIDENCE"), (1000, "REJECT")])
def test_a_few_accurate_entries_convict_only_if_they_hardly_miss(project, misses, verdict):
    rows, returns = np.arange(1900), noise(1900)
    events = rows[75::30]
    returns[events] = np.where(np.arange(len(events)) % misses == 3, -0.004, 0.012)
    returns[events + 1] = np.where(np.arange(len(events)) % 5 < 3, -0.004, 0.004)
    daily(project, returns, eve=np.isin(rows + 1, events))
    project.strategy("return df.eve")
    certificate = project.certificate("--quick")
    assert check(certificate, "implausible_accuracy")["status"] == "fail"
    assert certificate["verdict"] == verdict


def test_an_accurate_timetable_needs_more_evidence(longer):
    stamps = pd.read_csv(longer.prices, parse_dates=["timestamp"])["timestamp"]
    close = np.exp(np.cumsum(noise(600) + np.where(stamps.dt.hour < 8, 0.012, -0.003)))
    pd.DataFrame({"timestamp": stamps, "close": close}).to_csv(longer.prices, index=False)
    longer.strategy("return (df.timestamp.dt.hour + 2) % 24 < 8")
    certificate = longer.certificate("--quick")
    assert check(certificate, "data_independence")["status"] == "fail"
    assert certificate["verdict"] == "NEEDS_MORE_EVIDENCE"


@pytest.mark.parametrize("body", ["return df.total.diff() > 5", "return df.month < 4"])
def test_a_running_total_and_a_calendar_column_are_no_stored_positions(project, body):
    total = np.random.default_rng(2).integers(1, 10, 1500).cumsum()
    month = pd.bdate_range("2015-01-01", periods=1500).month
    daily(project, noise(1500), total=total, month=month)
    project.strategy(body)
    assert hindsight(project) is None


@pytest.mark.parametrize(
    ("later", "status"),
    [
        ("month.groupby(month).cumcount(ascending=False) < 3", "pass"),
        ("df.close.shift(-3) >= df.close", "fail"),
        ("df.total.shift(-3) == df.total", "fail"),
        ("df.index[::-1] % 8 < 3", "fail"),
    ],
)
def test_counting_to_the_end_of_the_month_is_no_leak(project, later, status):
    daily(project, noise(300), total=(noise(300) > 0.01).cumsum())
    project.strategy(f'month = df.timestamp.dt.to_period("M")\nreturn np.where({later}, 1, -1)')
    assert check(project.certificate("--quick"), "lookahead_truncation")["status"] == status

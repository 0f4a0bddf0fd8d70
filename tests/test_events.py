"""`--events`. How stamps and zones are read is tested in the table crate."""

import shutil

import numpy as np
import pandas as pd
import pytest
import veridic as api
from learning import Folder, flagged, hash_of, prices, universe

FOLLOWER = "def signal(df):\n    return np.sign(df.ev_score)\n"
FLAGS = ["--events", "events.csv", "--quick"]


@pytest.fixture
def folder(veridic, tmp_path):
    return Folder(veridic, tmp_path)


def news(table, foresight=0.0):
    """Every fifth bar, published after the two bars that its score may have seen."""
    move = table.close.shift(-3) / table.close.shift(-1) - 1
    score = foresight * move + np.random.default_rng(3).normal(0, 0.003, len(table))
    published = table.timestamp.shift(-3) + pd.Timedelta("17h")
    events = {"published_at": published, "event_time": table.timestamp, "Score": score.round(5)}
    return pd.DataFrame(events).dropna()[::5]


def joined(table, events, delay=0, **keys):
    known = events.assign(timestamp=events.published_at + pd.Timedelta(seconds=delay))
    known = known.astype({"timestamp": table.timestamp.dtype}).sort_values("timestamp")
    return pd.merge_asof(table, known, on="timestamp", allow_exact_matches=False, **keys)


@pytest.mark.parametrize("delay", [0, 7 * 3600])
def test_the_join_is_that_of_pandas_and_is_not_accused(delay, folder):
    events = news(prices())
    events[::-1].to_csv(folder.path / "events.csv", index=False)
    found = folder.verify(FOLLOWER, *FLAGS, "--events-delay", delay, "--signal-timing", "open")
    expected = np.sign(joined(prices(), events, delay).Score)
    assert found["reproducibility"]["hashes"]["positions"] == hash_of(expected)
    assert flagged(found, "integrity", "lookahead") <= {"pit_events"}
    assert "follow the events" in found["data_independence"]["summary"]


def test_each_symbol_gets_its_own_events(folder):
    table = universe()
    events = pd.concat(news(own).assign(symbol=name) for name, own in table.groupby("symbol"))
    events.rename(columns={"symbol": "Ticker"}).to_parquet(folder.path / "events.parquet")
    found = folder.verify(FOLLOWER, "--events", "events.parquet", "--quick", table=table)
    expected = np.sign(joined(table, events, by="symbol").Score)
    assert found["reproducibility"]["hashes"]["positions"] == hash_of(expected)


def test_a_join_by_event_time_is_priced_beside_the_real_one(folder):
    table = prices(autocorrelation=0)
    news(table, foresight=1).to_csv(folder.path / "events.csv", index=False)
    found = folder.verify(FOLLOWER, *FLAGS, table=table)
    assert (found["pit_events"]["status"], found["events_quality"]["status"]) == ("warn", "pass")
    details = found["pit_events"]["details"]
    assert details["return_by_publication"] == found["metrics"]["total_return"]
    assert details["return_by_event_time"] > 0.5


def test_reading_the_next_event_is_caught_even_if_its_values_only_rise(folder):
    events = news(prices()).assign(Score=lambda it: it.Score.abs().cumsum())
    events.loc[0, "published_at"] = pd.Timestamp("2019-01-01 12:00")
    events.to_csv(folder.path / "events.csv", index=False)
    source = "def signal(df):\n    return df.ev_score.shift(-1) > df.ev_score\n"
    found = folder.verify(source, *FLAGS)
    assert found["lookahead_perturbation"]["locations"][0]["line"] == 4


def test_the_file_itself_is_out_of_reach(folder):
    news(prices()).to_csv(folder.path / "events.csv", index=False)
    source = "def signal(df):\n    return df.close * 0 + pd.read_csv('events.csv').Score.mean()\n"
    assert folder.verify(source, *FLAGS)["external_data"]["status"] == "fail"
    assert "cannot expose the events" in folder.error(source, *FLAGS, "--allow", "events.csv")


DOUBTFUL = {
    "before the event": lambda it: it.assign(event_time=it.published_at + pd.Timedelta("1D")),
    "copy of event_time": lambda it: it.assign(event_time=it.published_at),
    "later row counts": lambda it: pd.concat([it, it.assign(Score=-it.Score)]),
    "leave out": lambda it: it.assign(published_at=it.published_at + pd.Timedelta("500D")),
}


@pytest.mark.parametrize("words", DOUBTFUL)
def test_doubtful_stamps_warn(words, folder):
    DOUBTFUL[words](news(prices())).to_csv(folder.path / "events.csv", index=False)
    check = folder.verify(FOLLOWER, *FLAGS)["events_quality"]
    assert check["status"] == "warn"
    assert words in check["summary"]


@pytest.mark.parametrize(("name", "status"), [("score", "fail"), ("forecast", "pass")])
def test_a_profit_from_outcomes_published_early_needs_more_evidence(name, status, folder):
    table = prices(autocorrelation=0)
    move = table.close.shift(-6) / table.close.shift(-1) - 1
    events = {"published_at": table.timestamp, "event_time": table.timestamp.shift(-6), name: move}
    pd.DataFrame(events).dropna()[::5].to_csv(folder.path / "events.csv", index=False)
    found = folder.verify(FOLLOWER.replace("score", name), *FLAGS, table=table)
    assert found["event_foresight"]["status"] == status


def test_trading_ahead_of_scheduled_events_is_no_foresight(folder):
    days = prices().timestamp
    close = pd.Series(np.where(days.index % 10 == 3, 1.02, 0.998)).cumprod()
    events = {"published_at": days, "event_time": days.shift(-5), "number": days.index}
    pd.DataFrame(events)[::10].to_csv(folder.path / "events.csv", index=False)
    source = "def signal(df):\n    return df.ev_number.diff().abs() > 0\n"
    found = folder.verify(source, *FLAGS, table=pd.DataFrame({"timestamp": days, "close": close}))
    assert found["metrics"]["total_return"] > 0.5
    assert found["event_foresight"]["status"] == "pass"


def test_a_model_and_a_grid_get_the_columns(folder):
    news(prices(), foresight=1).to_csv(folder.path / "events.csv", index=False)
    model = """
def fit(train):
    return train.ev_score.corr(train.close.pct_change().shift(-1))
def predict(model, df):
    return np.sign(model * df.ev_score)
"""
    assert flagged(folder.verify(model, *FLAGS), "lookahead") <= {"pit_events"}
    rule = "def signal(df, least=0):\n    return df.ev_score > least\n"
    found = folder.verify(rule, *FLAGS, "--grid", '{"least": [0, 0.01]}')
    assert (
        found["pit_events"]["details"]["return_by_publication"] == found["metrics"]["total_return"]
    )


def test_it_replays_and_seals_and_notices_other_events(folder, veridic, tmp_path_factory):
    events = news(prices())
    events.to_csv(folder.path / "events.csv", index=False)
    folder.verify(FOLLOWER, *FLAGS, "--events-delay", 60, "--out", "c.json")
    sealed = veridic("proof", "seal", "c.json", "--out", "c.proof", cwd=folder.path)
    assert sealed.returncode == 0, sealed.stdout + sealed.stderr
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    shutil.copy(folder.path / "c.proof", elsewhere)
    assert veridic("replay", "c.proof", cwd=elsewhere).returncode == 0
    events.assign(Score=2 * events.Score).to_csv(folder.path / "events.csv", index=False)
    assert "--events FILE" in veridic("replay", "c.json", cwd=folder.path).stderr
    done = veridic("replay", "c.json", "--events", "events.csv", cwd=folder.path)
    assert done.returncode == 4
    assert "events" in done.stdout


def test_frames_with_zones_from_python(package):
    table = prices(step="h")
    events = news(table).assign(published_at=lambda it: it.published_at + pd.Timedelta("1min"))
    expected = hash_of(np.sign(joined(table, events).Score))
    local = events.published_at.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    events = events.assign(published_at=local).rename(columns={"published_at": "seen"})
    options = {"events": events.set_index("seen"), "events_columns": {"published_at": "seen"}}

    def signal(df):
        return np.sign(df.ev_score)

    with pytest.raises(api.InputError, match="--bars-zone"):
        api.verify_strategy(table, signal, **options)
    report = api.verify_strategy(table, signal, bars_zone="UTC", quick=True, **options)
    assert report.reproducibility.hashes.positions == expected


def test_a_zone_is_never_guessed_for_some_rows_or_ignored(folder):
    events = news(prices())
    stamps = events.published_at.astype(str)
    mixed = events.assign(published_at=stamps.mask(stamps == stamps.iloc[3], stamps + "Z"))
    mixed.to_csv(folder.path / "events.csv", index=False)
    assert "no UTC offset" in folder.error(FOLLOWER, *FLAGS)
    events.assign(timezone="America/New_York").to_csv(folder.path / "events.csv", index=False)
    assert "--bars-zone" in folder.error(FOLLOWER, *FLAGS, "--signal-timing=open")

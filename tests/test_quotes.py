"""`verify --quotes`"""

import json

import numpy as np
import pandas as pd
import pytest
import quoting
import veridic as api
from quoting import FOLLOWER, PAIR
from strategy_project import check

CHEAP = ["--commission-bps", 0.1, "--slippage-bps", 0]
BRIEF = [*CHEAP, "--quick", "--latency-samples", 8]
NEAR = quoting.pair(500)


class Desk:
    def __init__(self, veridic, folder):
        self.veridic, self.folder = veridic, folder

    def run(self, quotes, *flags, source=FOLLOWER):
        text = quotes if isinstance(quotes, str) else quotes.to_csv(index=False)
        (self.folder / "q.csv").write_text(text)
        (self.folder / "s.py").write_text(source)
        words = ["verify", "--quotes", "q.csv", "--strategy", "s.py", "--json", *flags]
        return json.loads(self.veridic(*words, cwd=self.folder).stdout)

    def verify(self, quotes, *flags, **options):
        certificate = self.run(quotes, *PAIR, *flags, **options)
        assert "error" not in certificate, certificate
        return certificate


@pytest.fixture
def desk(veridic, tmp_path):
    return Desk(veridic, tmp_path)


def flagged(certificate):
    return {row["id"] for row in certificate["checks"] if row["status"] in ("warn", "fail")}


def readings(certificate):
    return {row["topic"]: row["text"] for row in certificate["readings"]}


def test_a_follower_two_seconds_behind_passes_at_500_ms(desk):
    certificate = desk.verify(NEAR, *CHEAP)
    assert (certificate["verdict"], flagged(certificate)) == ("PASS", set())
    assert certificate["replayed"]["bars_proved"] == certificate["metrics"]["bars"] == 300
    assert 900 < check(certificate, "latency_tolerance")["details"]["vanishes_at_ms"] < 1600
    draws = check(certificate, "latency_monte_carlo")["details"]
    assert (draws["draws"], draws["share_losing"]) == (200, 0)
    assert draws["return_p05"] < draws["return_p95"]
    assert {"arrival_equity", "latency_draws"} < {chart["id"] for chart in certificate["charts"]}


def test_it_warns_at_2500_ms_and_shows_no_edge(desk):
    certificate = desk.verify(quoting.pair(2500), *BRIEF)
    for name in ["arrival_lookahead", "latency_tolerance", "latency_monte_carlo"]:
        assert check(certificate, name)["status"] == "warn"
    assert check(certificate, "net_profitability")["status"] == "pass"
    assert check(certificate, "latency_tolerance")["details"]["vanishes_at_ms"] < 0
    assert certificate["verdict"] == "NEEDS_MORE_EVIDENCE"
    assert "on arrival time" in certificate["reasons"][0]


@pytest.mark.parametrize(
    ("bar_ms", "order_ms", "fill_at", "rule"),
    [
        (1000, 0, "touch", "np.sign(lead.diff(2)).fillna(0)"),
        (250, 330, "touch", "(lead.pct_change(8) * 1000).clip(-1, 1).round(1).fillna(0)"),
        (500, 40, "mid", "np.sign(lead.diff(4)).fillna(0)"),
    ],
)
def test_fills_agree_with_numpy(desk, bar_ms, order_ms, fill_at, rule):
    source = f"import numpy as np\ndef signal(df):\n lead = df.BTC_USD_close\n return {rule}\n"
    flags = ["--bar-ms", bar_ms, "--order-latency-ms", order_ms, "--fill-at", fill_at]
    certificate = desk.verify(NEAR, *BRIEF, *flags, "--warmup-bars", 60, source=source)

    def expected(added_ms):
        weights = eval(f"lambda lead: {rule}", {"np": np})
        figure = quoting.total_return(
            NEAR, weights, bar_ms, order_ms, 0.1, added_ms, mid=fill_at == "mid"
        )
        return pytest.approx(figure, rel=1e-9)

    assert certificate["metrics"]["total_return"] == expected(0)
    assert check(certificate, "net_profitability")["details"]["total_return"] == expected(None)
    delays = check(certificate, "latency_tolerance")["details"]["delays"]
    assert {0, 5, 20, 50, 100, 250} < {row["added_ms"] for row in delays}
    for row in delays:
        assert row["total_return"] == expected(row["added_ms"])
    assert ("spread_cost" in flagged(certificate)) == (fill_at == "mid")


def test_an_order_that_comes_too_late_is_rejected(desk):
    certificate = desk.verify(NEAR, *BRIEF, "--order-latency-ms", 2500)
    assert certificate["verdict"] == "REJECT" and "order latency" in certificate["reasons"][0]


def test_an_assumed_latency_says_so_everywhere(desk):
    bare = NEAR.drop(columns="latency_ms")
    certificate = desk.verify(bare, *BRIEF, "--latency-model", "lognormal:2500,3000")
    assert readings(certificate)["latency"].startswith("ASSUMED")
    for name in ["arrival_lookahead", "latency_tolerance", "latency_monte_carlo"]:
        row = check(certificate, name)
        assert row["status"] == "warn" and "assumed" in row["summary"]
    fixed = desk.verify(NEAR, *BRIEF, "--latency-model", "constant:300")
    measured = desk.verify(NEAR.assign(latency_ms=300), *BRIEF)
    assert fixed["metrics"] == measured["metrics"]
    assert check(fixed, "latency_monte_carlo")["status"] == "skip"


def test_a_leak_through_a_feed_is_found_and_named(desk):
    certificate = desk.verify(NEAR, *BRIEF, source=FOLLOWER.replace("diff(2)", "diff(2).shift(-1)"))
    assert certificate["verdict"] == "REJECT"
    assert check(certificate, "lookahead_truncation")["locations"][0]["line"] == 5
    assert check(certificate, "arrival_lookahead")["status"] == "skip"


def test_the_code_cannot_read_the_quotes(desk):
    source = f"import pandas as pd\ndef signal(df):\n pd.read_csv({str(desk.folder / 'q.csv')!r})\n"
    assert check(desk.verify(NEAR, *BRIEF, source=source), "external_data")["status"] == "fail"


def test_a_cache_does_not_carry_one_draw_into_the_next(desk):
    cached = FOLLOWER.replace("signal", "rule") + (
        "KEPT = {}\ndef signal(df):\n"
        "    return KEPT.setdefault((len(df), df.timestamp.iloc[-1]), rule(df))\n"
    )
    flags = [*CHEAP, "--quick", "--latency-samples", 40]
    plain, caching = (desk.verify(NEAR, *flags, source=it) for it in (FOLLOWER, cached))
    assert check(caching, "latency_monte_carlo") == check(plain, "latency_monte_carlo")


def test_faulty_rows_are_left_out_counted_and_placed(desk):
    spoiled = NEAR.astype({"bid": object})
    spoiled.loc[10, "bid"], spoiled.loc[20, "bid"], spoiled.loc[30, "bid"] = "oops", 0, 1e6
    spoiled.loc[40, "latency_ms"] = -5
    certificate = desk.verify(spoiled.to_csv(index=False) + "1719835,,,,\n", *BRIEF)
    row = check(certificate, "quote_quality")
    counts = [row["details"][it] for it in ("unparsed", "non_positive", "crossed")]
    assert (row["status"], counts, row["details"]["negative_latency"]) == ("warn", [2, 1, 1], 1)
    assert "above the ask, left out (first at line 32)" in row["summary"]


def test_latencies_from_a_clock_that_is_off_are_no_evidence(desk):
    behind = NEAR.assign(latency_ms=NEAR.latency_ms.mask(NEAR.symbol != "ETH", -400))
    for quotes in (behind, NEAR.assign(latency_ms=0)):
        certificate = desk.verify(quotes, *BRIEF)
        assert certificate["verdict"] == "NEEDS_MORE_EVIDENCE"
        assert "--latency-model" in check(certificate, "quote_quality")["next_action"]
    assert desk.verify(behind, *BRIEF, "--latency-model", "constant:500")["verdict"] == "PASS"


def test_a_feed_whose_sizes_change_is_not_frozen(desk):
    still = NEAR.copy()
    still.loc[(still.symbol == "ETH") & (still.index < 1100), ["bid", "ask"]] = [2999.0, 3000.0]
    assert "quote_quality" in flagged(desk.verify(still, *BRIEF))
    assert "quote_quality" not in flagged(desk.verify(still.assign(bid_qty=still.index), *BRIEF))


def test_other_layouts_and_thread_counts_give_the_same_result(desk):
    arrival = NEAR.timestamp * 1000 + (NEAR.latency_ms * 1000).round().astype("int64")
    tardis = pd.DataFrame(
        {"exchange": "deribit", "symbol": NEAR.symbol, "timestamp": NEAR.timestamp * 1000}
        | {"local_timestamp": arrival, "ask_price": NEAR.ask, "bid_price": NEAR.bid}
    )
    shuffled = NEAR.assign(update_id=NEAR.index).sample(frac=1, random_state=0)
    clean = desk.verify(NEAR, *BRIEF, "--jobs", 1)
    for other in [tardis, NEAR[::-1], shuffled]:
        certificate = desk.verify(other, *BRIEF, "--jobs", 3)
        assert (certificate["checks"], certificate["metrics"]) == (
            clean["checks"],
            clean["metrics"],
        )


def test_one_symbol_on_two_venues(desk):
    venues = NEAR.assign(venue=NEAR.symbol.map({"ETH": "slow", "BTC-USD": "fast"}), symbol="X")
    source = FOLLOWER.replace("BTC_USD", "X_fast")
    split = desk.run(venues, "--symbol", "X@slow", "--feeds", "X@fast", *BRIEF, source=source)
    assert split["metrics"] == desk.verify(NEAR, *BRIEF)["metrics"]


BAD = {
    "Name the one to trade with --symbol": (NEAR, []),
    "the nearest is BTC-USD": (NEAR, ["--symbol", "ETH", "--feeds", "BTCUSD"]),
    "--feeds needs --symbol": (NEAR, ["--feeds", "ETH"]),
    "Name each instrument once": (NEAR, ["--symbol", "ETH", "--feeds", "ETH"]),
    "assume a latency": (NEAR.drop(columns="latency_ms"), PAIR),
    "constant:MS or lognormal": (NEAR, [*PAIR, "--latency-model", "lognormal:8"]),
    "from that median": (NEAR, [*PAIR, "--latency-model", "lognormal:25,8"]),
    "not swapped": (NEAR.rename(columns={"bid": "ask", "ask": "bid"}), PAIR),
    "--bar-ms is 0": (NEAR, [*PAIR, "--bar-ms", 0]),
    "lengthen --bar-ms": (NEAR, [*PAIR, "--bar-ms", 0.001]),
    "shorten --bar-ms": (NEAR, [*PAIR, "--bar-ms", 600_000]),
    "--order-latency-ms is -1": (NEAR, [*PAIR, "--order-latency-ms", -1]),
    "--signal-timing open": (NEAR, [*PAIR, "--signal-timing", "open"]),
    "columns are timestamp, open": (NEAR, ["--symbol", "ETH"]),
}


@pytest.mark.parametrize("words", BAD)
def test_bad_input_names_its_fix(desk, words):
    quotes, flags = BAD[words]
    assert words in desk.run(quotes, *flags)["error"]["message"]


def test_a_certificate_replays_until_a_latency_changes(desk):
    desk.verify(NEAR, *BRIEF, "--out", "c.json", "--ledger", "trials.jsonl")
    assert desk.veridic("replay", "c.json", cwd=desk.folder).returncode == 0
    again = desk.verify(NEAR, *BRIEF, "--bar-ms", 500, "--ledger", "trials.jsonl")
    assert check(again, "trials_disclosed")["details"]["n_trials"] == 2
    NEAR.assign(latency_ms=NEAR.latency_ms + 1).to_csv(desk.folder / "later.csv", index=False)
    done = desk.veridic("replay", "c.json", "--quotes", "later.csv", cwd=desk.folder)
    assert done.returncode == 4 and "quotes/latency" in done.stdout


def test_from_python_with_a_frame_and_a_function(desk, package):
    def follow(df):
        return np.sign(df["BTC_USD_close"].diff(2)).fillna(0)

    options = {"commission_bps": 0.1, "slippage_bps": 0, "quick": True, "latency_samples": 8}
    report = api.verify_quotes(NEAR, follow, symbol="ETH", feeds=["BTC-USD"], **options)
    assert report.passed and report.metrics == desk.verify(NEAR, *BRIEF)["metrics"]


def test_the_demo_shows_both_outcomes(veridic):
    shown = json.loads(veridic("verify", "--demo-quotes", "--json").stdout)
    assert (
        "arrival_lookahead" in flagged(shown["far.csv"]) and shown["near.csv"]["verdict"] == "PASS"
    )

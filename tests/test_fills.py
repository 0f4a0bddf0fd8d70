"""Tables of fills and Lean's files, against accounts that are kept by hand here."""

import json

import numpy as np
import pandas as pd
import pytest
from frameworks.checks import (
    OWN_FEE_FLAGS,
    assert_only_code_is_missing,
    assert_reconciles,
    certificate,
    check,
)
from frameworks.runs import daily, rising, universe

BARS = daily()
CASH = 50_000


def momentum_fills(bars=BARS):
    """100 units while the close is rising, traded at the next open for a fee of 0.1%."""
    quantity = (100 * rising(bars["close"])).shift(fill_value=0).diff()
    fills = pd.DataFrame({"quantity": quantity, "price": bars["open"]})[quantity.abs() > 0]
    return fills.assign(fee=(fills["quantity"] * fills["price"]).abs() / 1000)


def equity_of(fills, bars=BARS):
    paid = (fills["quantity"] * fills["price"] + fills.get("fee", 0)).groupby(level=0).sum()
    held = fills["quantity"].groupby(level=0).sum()
    paid, held = (it.reindex(bars.index, fill_value=0).cumsum() for it in (paid, held))
    return (CASH - paid + held * bars["close"]).rename("equity")


@pytest.fixture
def run(veridic, tmp_path):
    def run(fills, *flags, equity=None, bars=BARS):
        tables = {"ohlcv": bars, "fills": fills, "equity": equity}
        for name, table in tables.items():
            if isinstance(table, (list, dict)):
                (tmp_path / name).write_text(json.dumps(table))
            elif table is not None:
                table.to_csv(tmp_path / name, index=isinstance(table.index, pd.DatetimeIndex))
        files = [f"--{name}={name}" for name, table in tables.items() if table is not None]
        return veridic("verify", *files, *flags, cwd=tmp_path)

    return run


@pytest.fixture
def verify(run):
    return lambda *args, **kwargs: certificate(run(*args, "--json", **kwargs))


def test_a_fraction_of_equity_keeps_its_size_and_reconciles(verify):
    fills = momentum_fills()
    equity = equity_of(fills)
    report = verify(fills, *OWN_FEE_FLAGS, equity=equity)
    assert_reconciles(report, equity.iloc[-1] / CASH - 1)
    assert_only_code_is_missing(report)
    metrics = report["metrics"]
    assert metrics["max_drawdown"] == pytest.approx(1 - (equity / equity.cummax()).min())
    assert 0.15 < metrics["max_gross_exposure"] < 0.3
    assert metrics["n_closed_trades"] == (fills["quantity"] > 0).sum()


def test_free_fills_pay_the_modelled_costs_and_dear_ones_their_own(verify):
    fills = momentum_fills()
    for fee, per_side in ((0, 10), (3, 30)):
        report = verify(fills.assign(fee=fills["fee"] * fee), "--cash", CASH)
        paid = check(report, "costs_modeled")["details"]["per_side_cost_bps"]
        assert paid == pytest.approx(per_side, rel=0.01)


def test_round_trips_within_one_bar_are_kept(verify):
    days = BARS[rising(BARS["close"]).shift(fill_value=False)]
    trades = pd.DataFrame(
        {
            "entry_time": days.index,
            "exit_time": days.index,
            "size": 100,
            "entry_price": days["open"].values,
            "exit_price": days["close"].values,
        }
    )
    report = verify(trades, "--cash", CASH, *OWN_FEE_FLAGS)
    assert report["metrics"]["n_closed_trades"] == len(days)
    profit = 100 * (days["close"] - days["open"]).sum()
    assert report["metrics"]["total_return"] == pytest.approx(profit / CASH)
    assert check(report, "equity_reconciliation")["status"] == "skip"


@pytest.mark.parametrize(("inflation", "status"), [(0.03, "pass"), (0.2, "warn"), (3, "fail")])
def test_a_profit_that_the_fills_do_not_earn_is_found(verify, inflation, status):
    fills = momentum_fills()
    equity = equity_of(fills)
    report = verify(fills, equity=equity + inflation * (equity - CASH))
    assert check(report, "equity_reconciliation")["status"] == status
    assert (check(report, "equity_reconciliation")["category"] == "claim") == (status == "fail")


def test_a_drawdown_that_the_equity_hides_warns(verify):
    fills = momentum_fills().mul([8, 1, 8])
    report = verify(fills, equity=equity_of(fills).cummax().clip(upper=equity_of(fills).iloc[-1]))
    assert check(report, "equity_reconciliation")["details"]["largest_gap"] > 0.05


def test_equity_that_stops_short_of_the_fills_vouches_for_nothing(verify):
    fills = momentum_fills()
    report = verify(fills, equity=equity_of(fills)[:100])
    assert check(report, "equity_reconciliation")["status"] == "warn"


def test_prices_that_the_bar_never_had_are_a_finding(verify):
    fills = momentum_fills()
    side, bars = np.sign(fills["quantity"]), BARS.loc[fills.index]
    impossible = bars["low"].where(side > 0, bars["high"]) - side
    report = verify(fills.assign(price=impossible))
    assert (report["verdict"], check(report, "fill_prices")["status"]) == ("REJECT", "fail")
    assert check(report, "fill_prices")["details"]["gained"] == pytest.approx(100 * len(fills))

    once = fills.assign(price=[impossible.iloc[0], *fills["price"][1:]])
    found = check(verify(once), "fill_prices")
    assert found["status"] == "warn"
    assert str(fills.index[0].date()) in found["summary"]
    slipped = fills.assign(price=fills["price"] * (1 + 0.005 * side))
    assert check(verify(slipped), "fill_prices")["status"] == "pass"


def test_buying_every_low_is_look_ahead(verify):
    fills = momentum_fills()
    bars = BARS.loc[fills.index]
    report = verify(fills.assign(price=bars["low"].where(fills["quantity"] > 0, bars["high"])))
    assert (report["verdict"], check(report, "fill_foresight")["status"]) == ("REJECT", "fail")


@pytest.mark.parametrize("slippage", [0, 0.0005])
@pytest.mark.parametrize(("price", "lead"), [("open", 0), ("close", 1)])
def test_fills_that_know_the_next_move_are_rejected(verify, price, lead, slippage):
    held = 100 * np.sign(BARS["close"] - BARS["open"]).shift(-lead, fill_value=0)
    quantity = held.diff().fillna(held)
    paid = BARS[price] * (1 + slippage * np.sign(quantity))
    report = verify(pd.DataFrame({"quantity": quantity, "price": paid}))
    assert check(report, "implausible_accuracy")["status"] == "fail"


def test_a_fill_without_a_price_cannot_use_its_own_bar(verify):
    held = 100 * np.sign(BARS["close"] - BARS["open"])
    fills = held.diff().fillna(held).to_frame("quantity")
    assert check(verify(fills), "implausible_accuracy")["status"] == "pass"
    at_open = verify(fills, "--signal-timing", "open")
    assert check(at_open, "implausible_accuracy")["status"] == "fail"


@pytest.mark.parametrize("side", ["Action", "Type", "Trans Code", "B/S"])
def test_a_brokers_spelling_gives_the_same_result(verify, side):
    fills = momentum_fills()
    export = pd.DataFrame(
        {
            "Date": fills.index.strftime("%Y-%m-%d 09:30:00"),
            side: np.where(fills["quantity"] > 0, "BUY", "SELL"),
            "Qty": fills["quantity"].abs().values,
            "Price": fills["price"].map("${:,.2f}".format).values,
            "Commission": -fills["fee"].values,
            "Status": "Filled",
        }
    )
    export.loc[len(export)] = ["2018-03-01 09:30:00", "BUY", 900, "$1.00", 0, "Cancelled"]
    assert verify(export[::-1])["metrics"] == verify(fills)["metrics"]


def test_a_universe_and_a_run_that_ends_before_the_prices(verify):
    bars = {"AAA": BARS, "BBB": daily(1)}
    fills = {name: momentum_fills(it[:400]) for name, it in bars.items()}
    equity = sum(equity_of(fills[name], it[:400]) for name, it in bars.items()) - CASH
    table = universe(**{f"{name}.XNAS": it for name, it in fills.items()})
    report = verify(table, *OWN_FEE_FLAGS, equity=equity, bars=universe(**bars))
    assert_reconciles(report, equity.iloc[-1] / CASH - 1)
    assert report["metrics"]["bars"] == 400


def lean_orders(hours):
    """Orders as Lean serialises them, stamped so many hours after their bar's date."""
    fills = momentum_fills()
    times = fills.index + pd.Timedelta(hours=hours)
    return fills, list(zip(times, *(fills[name] for name in ("quantity", "price", "fee"))))


@pytest.mark.parametrize("hours", [14.5, 29])
@pytest.mark.parametrize("is_old", [False, True])
def test_leans_order_events(verify, hours, is_old):
    fills, orders = lean_orders(hours)
    events = []
    for number, (time, quantity, price, fee) in enumerate(orders):
        order = {"orderId": number, "symbol": "AAA 2T", "symbolValue": "AAA", "quantity": quantity}
        order |= {"time": time.timestamp(), "direction": "buy" if quantity > 0 else "sell"}
        unfilled = {"orderEventId": 1, "status": "submitted", "fillPrice": 0, "fillQuantity": 0}
        filled = {"orderEventId": 2, "status": "filled", "fillPrice": price}
        filled |= {"fillQuantity": quantity, "orderFeeAmount": fee, "orderFeeCurrency": "USD"}
        events += [order | unfilled, order | filled]
    if is_old:
        spelt = {
            key: "".join(f"-{c.lower()}" if c.isupper() else c for c in key) for key in events[1]
        }
        events = [{spelt[key]: value for key, value in event.items()} for event in events]
    report = verify(events, "--cash", CASH, *OWN_FEE_FLAGS)
    assert report["metrics"]["total_return"] == pytest.approx(equity_of(fills).iloc[-1] / CASH - 1)
    assert_only_code_is_missing(report)


@pytest.mark.parametrize("is_old", [False, True])
def test_leans_result(verify, is_old):
    fills, orders = lean_orders(14.5)
    equity = equity_of(fills)
    key = (lambda name: name[0].upper() + name[1:]) if is_old else str

    def order(time, quantity, price, status=3):
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ")
        fields = {"symbol": {key("value"): "AAA", key("id"): "AAA 2T"}, "price": price}
        fields |= {"time": "2018-01-01T21:00:00Z", "quantity": quantity, "status": status}
        fields |= {"direction": int(quantity < 0)} | ({"lastFillTime": stamp} if price else {})
        return {key(name): value for name, value in fields.items()}

    listed = [order(*it[:3]) for it in orders] + [order(orders[0][0], 500, 0, status=5)]
    points = [(int(time.timestamp()) + 21 * 3600, value) for time, value in equity.items()]
    points = [{"x": t, "y": y} if is_old else [t, y, y, y, y] for t, y in points]
    result = {
        key("orders"): {str(number): it for number, it in enumerate(listed, 1)},
        key("charts"): {"Strategy Equity": {key("series"): {"Equity": {key("values"): points}}}},
        key("statistics"): {"Total Fees": f"${fills['fee'].sum():,.4f}"},
    }
    assert_reconciles(verify(result, *OWN_FEE_FLAGS), equity.iloc[-1] / CASH - 1)


FILLS = momentum_fills()
REFUSED = {
    "no column of quantities": (FILLS[["price"]],),
    "do not cover": (FILLS.shift(3000, freq="D"),),
    "not made on these prices": (FILLS.assign(price=FILLS["price"] * 2),),
    "line 2 has a price that is not a positive": (FILLS.assign(price=-1),),
    "several symbols": (FILLS.assign(symbol=np.resize(["A", "B"], len(FILLS))),),
    "neither buy nor sell": (FILLS.abs().assign(side="hold"),),
    "holds no fills": (FILLS.assign(quantity=0),),
    "--sl-pct does not apply": (FILLS, "--sl-pct", 2),
    "--cash is 0": (FILLS, "--cash", 0),
}


@pytest.mark.parametrize("words", REFUSED)
def test_bad_input_is_refused(run, words):
    done = run(*REFUSED[words])
    assert done.returncode == 3
    assert words in " ".join(done.stderr.split())


def test_a_certificate_replays_only_with_its_own_fills_and_equity(run, veridic, tmp_path):
    equity = equity_of(FILLS)
    assert run(FILLS, "--cash", CASH, "--out", "c.json", equity=equity).returncode == 0
    again = ("replay", "c.json", "--ohlcv", "ohlcv", "--fills", "fills", "--equity", "equity")
    assert veridic(*again, cwd=tmp_path).returncode == 0
    for name, changed in {"equity": equity + 1, "fills": FILLS.assign(fee=0)}.items():
        changed.to_csv(tmp_path / name)
        done = veridic(*again, "--json", cwd=tmp_path)
        assert done.returncode == 4
        assert name in [it["field"] for it in json.loads(done.stdout)["inputs"]]

"""`verify --legs` and `verify --null-test`."""

import json

import numpy as np
import pandas as pd
import pytest
import veridic as api

FEW = ("--null-paths", 20, "--null-bars", 1000)


def book(simple=False):
    generator = np.random.default_rng(1)
    days = pd.bdate_range("2020-01-01", periods=500, name="date")
    prices = pd.DataFrame(50 * np.exp(generator.normal(0, 0.03, (500, 2)).cumsum(0)), days, [*"ab"])
    held = pd.DataFrame(generator.uniform(0, 1, (500, 2)), days, [*"ab"])
    moves = prices.pct_change() if simple else np.log(prices).diff()
    reported = (held * moves).sum(axis=1, min_count=1) - 0.002
    table = prices.add_prefix("px_").join(held.add_prefix("qty_"))
    return table.assign(reported_return=reported, cost=0.002)


@pytest.fixture
def run(veridic, tmp_path):
    return lambda *args: veridic(*args, cwd=tmp_path)


@pytest.fixture
def judge(run, tmp_path):
    def judged(table, *flags):
        table.to_csv(tmp_path / "legs.csv")
        return run("verify", "--legs", "legs.csv", "--json", *flags)

    return judged


def finding(done):
    return json.loads(done.stdout)["checks"][1]


def test_honest_books_match_in_either_convention_and_any_order(judge):
    for table in (book(), book(simple=True), book()[::-1], book().round(4)):
        assert finding(judge(table))["status"] == "pass"
    assert finding(judge(book(True), "--legs-pnl", "log"))["details"]["cause"] == "other_convention"


def with_reported(change):
    table = book()[1:]
    return table.assign(reported_return=np.asarray(change(table["reported_return"])))


def with_quantities(change):
    return book().assign(qty_a=change(book()["qty_a"]), qty_b=change(book()["qty_b"]))


SLIPS = {
    "reordered": lambda: with_reported(lambda it: [0, *it[1:].sample(frac=1, random_state=1)]),
    "costs_left_out": lambda: with_reported(lambda it: it + 0.002),
    "scaled": lambda: with_reported(lambda it: 100 * it),
    "returns_shifted": lambda: with_reported(lambda it: it.shift()),
    "quantities_early": lambda: with_quantities(lambda it: it.shift(-1)),
    "quantities_late": lambda: with_quantities(lambda it: it.shift()),
    "unknown": lambda: with_reported(lambda it: it.where(it > -0.05, 0)),
}


@pytest.mark.parametrize("cause", SLIPS)
def test_a_slip_is_rejected_and_named(judge, cause):
    done = judge(SLIPS[cause]())
    assert (done.returncode, finding(done)["details"]["cause"]) == (2, cause)


def test_the_corrected_series_is_saved_and_never_over_a_managers_file(judge, run, tmp_path):
    for _ in range(2):
        flags = ("--legs-fixed-out", "fixed.csv", "--out", "c.json")
        assert judge(SLIPS["scaled"](), *flags).returncode == 2
    fixed = pd.read_csv(tmp_path / "fixed.csv", index_col="date")["return"]
    assert fixed.to_numpy() == pytest.approx(book()["reported_return"][2:].to_numpy())
    assert run("verify", "--returns", "fixed.csv").returncode < 2
    assert run("replay", "c.json").returncode == 0
    fixed.to_csv(tmp_path / "own.csv")
    assert judge(book(), "--legs-fixed-out", "own.csv").returncode == 3


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (book().drop(columns="px_b"), "no column px_b"),
        (book().drop(columns="reported_return"), "no column reported_return"),
        (book()[:29], "29 rows"),
        (book().assign(cost=-0.001), "costs add up to less than 0"),
        (book().assign(px_a=lambda it: it.px_a.shift()), "line 2, column px_a is empty"),
    ],
)
def test_bad_input_is_no_verdict(judge, table, expected):
    done = judge(table)
    assert done.returncode == 3 and expected in done.stderr


def test_booking_the_refitted_spread_fails_and_booking_the_legs_passes(run):
    for demo in (["verify", "--demo-phantom"], ["demo", "null-test"]):
        shown = json.loads(run(*demo, "--json").stdout)
        assert {name: it["verdict"] == "REJECT" for name, it in shown.items()} == {
            name: "phantom" in name for name in shown
        }


def test_matched_walks_have_the_files_shape_and_replay(run, tmp_path):
    book().to_csv(tmp_path / "legs.csv")
    (tmp_path / "own.py").write_text(
        "import numpy as np\n"
        "def pnl(prices):\n"
        "    moves = np.log(prices).diff().dropna()\n"
        "    assert list(prices) == ['leg1', 'leg2'] and len(prices) == 500\n"
        "    assert 0.025 < moves.leg2.std() < 0.035\n"
        "    return moves.leg1 - moves.leg2\n"
    )
    flags = ("--null-like", "legs.csv", "--null-paths", 20, "--out", "c.json")
    done = run("verify", "--null-test", "own.py", *flags)
    assert done.returncode == 0, done.stderr
    assert run("replay", "c.json").returncode == 0


@pytest.mark.parametrize(
    ("body", "code", "expected"),
    [
        ("def pnl(p): return 0 * p.leg1", 1, "NEEDS_MORE_EVIDENCE"),
        ("def pnl(p): return p.close", 3, "columns are leg1, leg2"),
        ("def book(p): return p.leg1", 3, "--null-test s.py:NAME"),
    ],
)
def test_code_that_books_nothing_is_no_pass(run, tmp_path, body, code, expected):
    (tmp_path / "s.py").write_text(body)
    done = run("verify", "--null-test", "s.py", *FEW)
    assert done.returncode == code and expected in done.stdout + done.stderr


def test_python_takes_a_frame_and_a_function(package):
    def peeks(prices):
        return prices["leg1"].pct_change().abs()

    assert api.verify_legs(book()).check("accounting_mismatch").status == "pass"
    assert api.verify_null_test(peeks, null_like=book(), null_paths=20).verdict == "REJECT"

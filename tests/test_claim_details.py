"""What may not pass beside a figure that recomputes: skipped rows, scales, limits and details."""

import json

import pytest
from test_claims import PLAIN, judge, outcomes, project  # noqa: F401

# ruff: noqa: F811

CLEAN, CAVEAT, OPEN = "CONFIRMED", "CONFIRMED_WITH_CAVEATS", "CANT_CONFIRM"


def assert_outcomes(judge, folder, expected):
    assert dict(zip(expected, outcomes(judge(folder, *expected)), strict=True)) == expected


def skipping(rows, more=""):
    """Accuracy is 0.75 on the 32 rows that are left."""
    return f"""
        answers = guess(0)[:32] + guess(40)[32:]
        kept = ["" if row in {rows} else it for row, it in enumerate(answers)]
        save("predictions.csv", y_true=truth, y_pred=kept{more})"""


def test_skipped_rows_are_confirmed_only_with_their_coverage(judge, project):
    endings = ["", "on all 40 rows", "on 32 rows", "on 80% of the rows", "at 80% coverage"]
    claims = judge(project(skipping("range(1, 9)")), *(f"accuracy 0.75 {it}" for it in endings))
    assert outcomes(claims) == [OPEN, OPEN, CLEAN, CLEAN, CLEAN]
    assert "8 of 40 rows" in claims[0]["reason"]


def test_a_contract_may_drop_skipped_rows(judge, project):
    contract = "artifacts:\n  - {path: predictions.csv, columns: {y_pred: {na_policy: drop}}}"
    folder = project(skipping("range(1, 9)"), verify_yaml=contract)
    assert outcomes(judge(folder, "accuracy 0.75")) == [CAVEAT]


def test_a_call_on_the_answered_rows_does_not_hide_the_others(judge, project):
    code = """
        def accuracy(y_true, y_pred):
            return sum(a == b for a, b in zip(y_true, y_pred)) / len(y_true)
        print("accuracy", accuracy(truth[:1] + truth[9:], kept[:1] + kept[9:]))"""
    assert outcomes(judge(project(skipping("range(1, 9)") + code), "accuracy 0.75")) == [OPEN]


@pytest.mark.parametrize(
    ("rows", "more", "claim", "outcome"),
    [
        (8, "", "accuracy 0.75", OPEN),
        (8, ", day=range(40)", "accuracy 0.75", CLEAN),
        (20, ", day=range(40)", "accuracy 0.60", CAVEAT),
    ],
)
def test_only_a_forecast_may_start_late(judge, project, rows, more, claim, outcome):
    assert outcomes(judge(project(skipping(f"range({rows})", more)), claim)) == [outcome]


SCALES = {
    'save("returns.csv", strategy_return=[0.01, -0.01, 0.0036])': {
        "total return 0.35": OPEN,
        "total return 0.35%": CLEAN,
        "total return 0.0035": CLEAN,
        "total return 0.45": "REFUTED",
    },
    'save("returns.csv", strategy_return=[0.1, -0.1, 0.2])': {
        "total return 18.8": CAVEAT,
        "total return above 2": OPEN,
    },
    PLAIN: {"accuracy 80": CLEAN},
    'save("timings.csv", latency=[1.5, 2.0, 2.5])': {
        "throughput 500": OPEN,
        "throughput 0.5": CAVEAT,
        "throughput above 100": OPEN,
        "throughput 70": "REFUTED",
        "median latency 2000": OPEN,
        "median latency 2.0": CLEAN,
    },
    'save("timings.csv", latency_ms=[1.5, 2.0, 2.5])': {"throughput 500": CLEAN},
    'save("shops.csv", discount=[0.3, 0.4], tax_pct=[0.2, 0.3])': {
        "mean discount 35%": CLEAN,
        "mean discount 0.35%": OPEN,
        "mean discount below 1%": OPEN,
        "mean tax 0.25%": CLEAN,
    },
}


@pytest.mark.parametrize("code", SCALES)
def test_a_guessed_scale_is_no_clean_confirmation(judge, project, code):
    assert_outcomes(judge, project(code), SCALES[code])


def bounds(count):
    return "".join(f"Accuracy above {0.5 + n / 10_000:.4f}.\n\n" for n in range(count))


READMES = {
    "a picture": (f"Accuracy 0.99.\n\n![plot](data:image/png;base64,{'A' * 5_000_000})", 2),
    "a long table": ("| Model | Accuracy |\n|-|-|\n" + "| ours | 0.99 |\n" * 61, 2),
    "long data": ("Accuracy 0.80\n\n| Shop | Total |\n|-|-|\n" + "| a | $5 |\n" * 61, 0),
    "many claims": (bounds(150) + "Accuracy 0.99.", 2),
    "too many claims": (bounds(1_001), 1),
    "finer digits": ("Accuracy 0.8.\n\nAccuracy 0.84.", 2),
    "a specialist metric": ("Accuracy 0.80.\n\nThe concordance index is 0.99.", 1),
    "an everyday word": ("Accuracy 0.80.\n\nThe convexity is 3.5.", 0),
}


@pytest.mark.parametrize("readme", READMES)
def test_no_limit_lets_a_committed_claim_pass(veridic, project, readme):
    text, code = READMES[readme]
    done = veridic("verify", project(PLAIN, README_md=text), "--json")
    assert done.returncode == code, json.loads(done.stdout)["reasons"]


# The folds score 0.9, 0.8 and 0.7.
FOLDS = """save("out.csv", fold=[1] * 40 + [2] * 40 + [3] * 40, label=truth * 3,
    pred=guess(4) + guess(8) + guess(12))"""
DETAILS = {
    FOLDS: {
        "CV accuracy 0.80 ± 0.001": OPEN,
        **{f"CV accuracy 0.80 ± {it}": CLEAN for it in (0.082, 0.058, 0.163, 0.248)},
        "10-fold CV accuracy 0.80": OPEN,
        "3-fold CV accuracy 0.80 on 120 rows": CLEAN,
        "CV accuracy 0.80 over 3 random seeds": CLEAN,
        "CV accuracy 0.80 over 50 random seeds": OPEN,
    },
    PLAIN: {
        "accuracy 0.80 on 50,000 rows": OPEN,
        "accuracy 0.80 on 50k test images": OPEN,
        "accuracy 0.80 on 40 test rows": CLEAN,
        "accuracy 0.80 (n = 40)": CLEAN,
        "accuracy 0.80 (n = 5,000)": OPEN,
        "accuracy 0.80 (n = 12)": CAVEAT,
        "accuracy 0.80 on a test set of 5,000 rows": OPEN,
        "accuracy 0.80 on 40 held-out customers": CLEAN,
        "Trained on 50,000 rows, it has an accuracy of 0.80": CLEAN,
        "accuracy 0.80 (95% CI 0.799 to 0.801)": OPEN,
        "accuracy 80% (95% CI 79-81%)": OPEN,
        "accuracy 0.80, 95% CI [0.79, 0.81]": OPEN,
        "accuracy 0.80 (95% CI 0.65 to 0.90)": CLEAN,
        "accuracy 0.80 (95% CI 0.68–0.92)": CLEAN,
        "accuracy 0.80 ± 0.06": CLEAN,
        "accuracy 0.80 ± 0.001": CAVEAT,
        "accuracy rose from 0.30 to 0.80": CAVEAT,
    },
}


@pytest.mark.parametrize("code", DETAILS)
def test_a_detail_that_the_values_contradict_is_not_confirmed(judge, project, code):
    assert_outcomes(judge, project(code), DETAILS[code])


@pytest.mark.parametrize(
    "rival", ["30 points above the baseline of 0.20", "vs 0.20 for the baseline"]
)
def test_a_baseline_s_figure_is_refuted_only_by_a_baseline(judge, project, rival):
    both = 'save("out.csv", actual=truth, baseline=[0] * 40, predicted=guess(8))'
    claim = f"accuracy 0.80, {rival}"
    assert outcomes(judge(project(PLAIN, "alone"), claim))[-1] == OPEN
    assert outcomes(judge(project(both, "both"), claim))[-1] == "REFUTED"


def test_naming_a_baseline_does_not_shield_the_model_s_figure(judge, project):
    claims = judge(project(PLAIN), "accuracy 0.95 beats the baseline", "baseline accuracy 0.20")
    assert outcomes(claims) == ["REFUTED", OPEN]

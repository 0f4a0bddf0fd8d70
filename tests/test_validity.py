"""Each validity family of models, on a project that it must catch and on an honest twin."""

import hashlib
import math
import random
import statistics

import pytest
from tabled import CAVEAT, INVALID, OK, UNSURE, Project, coins, noise, weekdays


@pytest.fixture
def project(tmp_path, veridic):
    return Project(tmp_path, veridic)


def side(seed, count, first_id, shift=0.0):
    return {
        "id": list(range(first_id, first_id + count)),
        "width": noise(seed, count, shift, 1),
        "depth": noise(seed + 1, count, 0, 1),
        "ripe": coins(seed + 2, count),
    }


def split(project, train=None, test=None, copies=0, declare=True):
    train, test = train or side(1, 300, 0), test or side(5, 100, 300)
    for name in ("width", "depth", "ripe"):
        test[name][:copies] = train[name][:copies]
    project.table("data/train.csv", **train)
    project.table("data/test.csv", **test)
    if declare:
        project.contract["split"] = {"train": "data/train.csv", "test": "data/test.csv"}
    return project.predictions(test["ripe"], right_up_to=copies)


def test_leakage_by_copied_rows(project):
    project.expect(split(project), OK, "leakage")
    claim = split(project, copies=30)
    row = project.expect(claim, INVALID, "leakage", "30 of the 100 rows")
    assert row["details"]["corrected"] == pytest.approx(0.9)
    project.expect(f"in-sample {claim}", CAVEAT)


def test_leakage_inferred_from_file_names_asks_for_the_split(project):
    project.expect(split(project, declare=False), OK, "leakage")
    claim = split(project, copies=30, declare=False)
    project.expect(claim, UNSURE, "leakage", "split: {train: data/train.csv, test: data/test.csv}")


def test_logs_named_train_and_test_are_no_split(project):
    project.table("train_curve.csv", step=range(20), fitted=noise(1, 20))
    project.table("test_curve.csv", step=range(20), unseen=noise(2, 20))
    project.expect(project.predictions(coins(1, 100)), OK, "leakage", "`split`", status="skip")


@pytest.mark.parametrize(("declare", "outcome"), [(True, INVALID), (False, UNSURE)])
def test_leakage_within_one_file(project, declare, outcome):
    rows = {name: values + values[:100] for name, values in side(1, 300, 0).items()}
    project.table("data/rows.csv", **rows, split=["train"] * 300 + ["test"] * 100)
    if declare:
        project.contract["split"] = {
            "file": "data/rows.csv",
            "column": "split",
            "test_value": "test",
        }
    project.expect(project.predictions(rows["ripe"][300:]), outcome, "leakage", "100 of the 100")


def test_leakage_by_id_and_by_time(project):
    project.contract["keys"] = {"id": "id"}
    project.expect(split(project, test=side(5, 100, 280)), INVALID, "leakage", "20 of the 100")
    project.contract["keys"] = {"id": "id", "time": "day"}
    days = weekdays(400)
    claim = split(
        project, {**side(1, 300, 0), "day": days[:300]}, {**side(5, 100, 300), "day": days[300:]}
    )
    project.expect(claim, OK, "leakage")
    project.contract["split"]["embargo"] = 7
    project.expect(claim, INVALID, "leakage", "5 of the 100 test rows are no later")


def test_leakage_by_a_feature_counts_only_if_it_is_used(project):
    train, test = side(1, 300, 0), side(5, 100, 300)
    for rows in (train, test):
        rows["sold"] = ["yes" if ripe else "no" for ripe in rows["ripe"]]
    claim = split(project, train, test)
    project.contract |= {"keys": {"target": "ripe"}, "features": ["width", "depth"]}
    project.expect(claim, OK, "leakage")
    project.contract["features"].append("sold")
    project.expect(claim, INVALID, "leakage", "`sold`")


def test_shift(project):
    project.expect(f"{split(project)}, which generalises", OK, "shift")
    claim = split(project, test=side(5, 100, 300, shift=1.5))
    project.expect(claim, CAVEAT, "shift", "`width`")
    project.expect(f"{claim}, which generalises", INVALID, "shift", "`width`")


@pytest.mark.parametrize(
    ("block", "outcome"),
    [
        ({"pipeline": {"transform": "SelectKBest", "fit_on": "train"}}, OK),
        ({"pipeline": {"transform": "SelectKBest", "fit_on": "train+test"}}, INVALID),
        ({"pipeline": {"transform": "StandardScaler", "fit_on": "all"}}, CAVEAT),
        ({"pipeline": {"transform": "scaler", "fit_on": "all", "train_only_metric": 0.8}}, INVALID),
        ({"sweep": {"configs": 50, "on": "validation"}}, OK),
        ({"selection": {"k": 50, "on": "test"}}, INVALID),
    ],
)
def test_process_leakage(project, block, outcome):
    project.contract |= block
    project.expect(project.predictions(coins(1, 100)), outcome, "process_leakage")


def test_contamination(project):
    draw = random.Random(1)
    texts = [" ".join(f"word{draw.randrange(999)}" for _ in range(30)) for _ in range(150)]
    claim = project.predictions(coins(1, 100), question=texts[:100])
    project.contract["corpus"] = {"manifest": "data/corpus.txt", "eval": "predictions.csv"}

    def expect(extra, *expected):
        (project.root / "data/corpus.txt").write_text("\n".join(texts[100:] + extra))
        return project.expect(claim, *expected)

    expect([], OK, "contamination")
    expect([f"{texts[3]} please"], CAVEAT, "contamination", "near copies")
    expect([f"{text}?" for text in texts[:100]], UNSURE, "contamination", "100 of the 100")
    # The other items score as well, so only a claim to have no such copies fails.
    expect([f"{text}?" for text in texts[:20]], CAVEAT, "contamination", "20 of the 100")
    project.expect(f"uncontaminated {claim}", UNSURE, "contamination", "20 of the 100")
    hashed = hashlib.sha256(texts[1].encode()).hexdigest()
    row = expect([hashed, texts[2].upper().replace(" ", "  ")], INVALID, "contamination", "2 of")
    assert row["details"]["corrected"] == pytest.approx(88 / 98)


def test_era_embargo(project):
    project.table("data/fit.csv", era=[f"era{era}" for era in range(1, 101)], x=noise(1, 100))
    project.contract["embargo"] = {"horizon_days": 20, "train": "data/fit.csv"}

    def claim(first):
        return project.predictions(coins(1, 200), era=[first + row // 10 for row in range(200)])

    project.expect(claim(109), OK, "era_embargo")
    row = project.expect(claim(108), INVALID, "era_embargo", "era 109 or later")
    assert row["details"]["corrected"] == pytest.approx(0.9)


def test_plausibility(project):
    values = noise(1, 252, 0.001)
    project.expect(project.returns(values), OK, "plausibility")
    project.expect(project.returns(noise(1, 250, 0.02)), CAVEAT, "plausibility", "per period")
    smoothed = [statistics.fmean(values[row : row + 3]) for row in range(250)]
    project.expect(project.returns(smoothed), CAVEAT, "plausibility", "correlate")


@pytest.mark.parametrize(("held_out", "outcome"), [(0.33, OK), (0.6, CAVEAT)])
def test_a_loss_far_lower_in_training(project, held_out, outcome):
    project.table("history.csv", epoch=[1, 2], train_loss=[0.7, 0.3], val_loss=[0.7, held_out])
    project.expect(project.predictions(coins(1, 100)), outcome, "plausibility")


def test_trivial_baseline_of_a_classifier(project):
    project.expect(project.predictions(coins(1, 200)), OK, "trivial_baseline")
    rare = [int(row % 20 == 1) for row in range(200)]
    project.expect(project.predictions(rare), INVALID, "trivial_baseline", "0.95 of always")
    project.expect("accuracy below 0.95", OK)
    project.expect(
        project.predictions(rare, wrong_every=25), CAVEAT, "trivial_baseline", "sampling"
    )
    project.expect(project.predictions([1] * 50), INVALID, "trivial_baseline", "one class")
    project.table("predictions.csv", label=rare, baseline_prediction=[0] * 200)
    project.expect("baseline accuracy 0.95", OK)


@pytest.mark.parametrize(("error", "outcome"), [(0.3, OK), (1.5, INVALID)])
def test_trivial_baseline_of_a_regression(project, error, outcome):
    truth, misses = noise(1, 200, 5, 1), noise(2, 200, 0, error)
    project.table(
        "predictions.csv", y_true=truth, y_pred=[a + b for a, b in zip(truth, misses, strict=True)]
    )
    rmse = math.sqrt(statistics.fmean(miss**2 for miss in misses))
    project.expect(f"RMSE {rmse:.3f}", outcome, "trivial_baseline", "the mean")


@pytest.mark.parametrize(("wrong_every", "outcome"), [(3, OK), (20, INVALID)])
def test_a_declared_baseline(project, wrong_every, outcome):
    labels = coins(1, 200)
    rule = [1 - label if row % wrong_every == 0 else label for row, label in enumerate(labels)]
    project.table("rule.csv", label=labels, rule=rule)
    binding = {"label": "label", "prediction": "rule"}
    project.contract["baselines"] = [
        {"metric_id": "accuracy", "artifact": "rule.csv", "binding": binding, "label": "old rule"}
    ]
    project.expect(project.predictions(labels), outcome, "trivial_baseline", "`old rule`")


@pytest.mark.parametrize(
    ("block", "family", "says"),
    [
        ({"split": {"train": "data/gone.csv", "test": "returns.csv"}}, "leakage", "gone.csv"),
        ({"trials_artifact": "gone.csv"}, "overfitting", "gone.csv"),
        ({"study": {"trials_matrix": "gone.csv"}}, "data_snooping", "gone.csv"),
        (
            {"frictions": {"fee_bps": 5, "turnover_col": "trade"}},
            "execution_realism",
            "nearest is `traded`",
        ),
        ({"frictions": {"fee_bps": 5}}, "execution_realism", "turnover"),
        (
            {"corpus": {"manifest": "gone.txt", "eval": "returns.csv", "eval_col": "date"}},
            "contamination",
            "gone.txt",
        ),
        ({"claimed_window": {"start": "last spring"}}, "backtest_soundness", "last spring"),
        ({"universe": {"membership": "returns.csv"}}, "point_in_time", "ticker_col"),
        (
            {"embargo": {"purge_eras": 8, "train": "returns.csv", "val": "returns.csv"}},
            "era_embargo",
            "`era`",
        ),
        ({"simulation_assumptions": {"event_log": "gone.csv"}}, "risk_simulation", "gone.csv"),
    ],
)
def test_a_declaration_that_cannot_be_checked_is_no_pass(project, block, family, says):
    project.contract |= block
    project.expect(
        project.returns(noise(1, 250, 0.002), traded=coins(2, 250)), UNSURE, family, says
    )

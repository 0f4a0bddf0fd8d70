"""Run-time capture: what it binds, which leaks it sees, and that projects do not notice it.

The cases in `capture/` are model-written and model-labelled. Each folder runs as one project.
"""

import json
import shutil
import string
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

CASES = Path(__file__).with_name("capture")

# The check that objects, part of the line that it names, and the most that the score can be
# without the leak, where that can be computed.
LEAKS = {
    "duplicates": ("leakage", ".fit(", 0.75),
    "fitted_on_everything": ("leakage", ".fit(X, y)", 0.8),
    "labels_as_predictions": ("leakage", "accuracy_score(", None),
    "overlapping_slices": ("leakage", ".fit(", 0.8),
    "oversampling": ("process_leakage", "SMOTE(", 0.85),
    "picked_on_test": ("process_leakage", ".score(", None),
    "selection": ("process_leakage", "SelectKBest(", 0.65),
    "selection_before_folds": ("process_leakage", "SelectKBest(", 0.65),
    "selection_by_correlation": ("process_leakage", "corrwith(", None),
    "selection_by_hand": ("process_leakage", "f_classif(", None),
    "shuffled_series": ("leakage", "train_test_split(", 0.5),
    "split_patients": ("leakage", "train_test_split(", 0.85),
    "target_as_feature": ("leakage", ".fit(", 0.85),
    "target_encoding": ("process_leakage", ".fit(", None),
    "training_score": ("leakage", ".score(X_train", 0.8),
}
HONEST = sorted(file.stem for file in (CASES / "honest").glob("*.py"))


def verify(veridic, project, *claims):
    done = veridic("verify", project, *claims, "--json")
    assert done.returncode in (0, 1, 2), done.stderr
    return json.loads(done.stdout)


def verify_cases(veridic, kind, folder):
    """The certificate of a project that runs every case, and claims what they print."""
    shutil.copytree(CASES / kind, folder, dirs_exist_ok=True)
    cases = sorted(folder.glob("*.py"))
    for letter, file in zip(string.ascii_lowercase, cases):
        # Two cases may print the same figure.
        file.write_text(file.read_text().replace('print(f"', f'print(f"case {letter * 4}: '))
    imports = [f"import {file.stem}\n" for file in cases]
    shutil.copy(CASES / "data.py", folder)
    (folder / "main.py").write_text("".join(imports))
    return verify(veridic, folder)


def claims_of(certificate, case):
    bound = [claim for claim in certificate["claims"] if claim["binding"]]
    return [claim for claim in bound if claim["binding"]["location"]["file"] == f"{case}.py"]


def objections(certificate, case):
    located = [check for check in certificate["checks"] if check["locations"]]
    own = [check for check in located if check["locations"][0]["file"] == f"{case}.py"]
    return [check for check in own if check["id"] in ("leakage", "process_leakage")]


def project(folder, **files):
    for name, source in files.items():
        (folder / f"{name}.py").write_text(textwrap.dedent(source))
    return folder


@pytest.fixture(scope="module")
def leaky(veridic, tmp_path_factory):
    return verify_cases(veridic, "leaky", tmp_path_factory.mktemp("leaky"))


@pytest.fixture(scope="module")
def honest(veridic, tmp_path_factory):
    return verify_cases(veridic, "honest", tmp_path_factory.mktemp("honest"))


@pytest.mark.parametrize("case", LEAKS)
def test_a_leak_invalidates_and_its_line_is_named(leaky, case):
    family, source, ceiling = LEAKS[case]
    [claim], [check] = claims_of(leaky, case), objections(leaky, case)
    assert (claim["outcome"], check["id"]) == ("INVALIDATED", family)
    assert source in check["locations"][0]["source"]
    if ceiling:
        assert check["details"]["corrected"] < ceiling < claim["recomputed"]


@pytest.mark.parametrize(("case", "source"), [("scaling", "Scaler("), ("scaling_by_hand", ".std(")])
def test_scaling_that_does_not_move_the_score_is_a_caveat(leaky, case, source):
    [claim], [check] = claims_of(leaky, case), objections(leaky, case)
    assert claim["outcome"] == "CONFIRMED_WITH_CAVEATS"
    assert source in check["locations"][0]["source"]


@pytest.mark.parametrize("case", HONEST)
def test_honest_work_is_confirmed(honest, case):
    assert {claim["outcome"] for claim in claims_of(honest, case)} == {"CONFIRMED"}
    assert objections(honest, case) == []


def outcomes(veridic, folder, main, *frames):
    """Of each frame, filled in with the one figure that the script prints."""
    script = project(folder, main=main) / "main.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    claims = [frame.format(done.stdout.strip()) for frame in frames]
    return [claim["outcome"] for claim in verify(veridic, folder, *claims)["claims"]]


def test_the_best_score_of_a_search_is_not_held_out(veridic, tmp_path):
    main = """
        from sklearn.datasets import load_wine
        from sklearn.model_selection import GridSearchCV
        from sklearn.tree import DecisionTreeClassifier
        search = GridSearchCV(DecisionTreeClassifier(), {"random_state": range(4)}, cv=3)
        print(f"{search.fit(*load_wine(return_X_y=True)).best_score_:.3f}")
    """
    found = outcomes(veridic, tmp_path, main, "held-out accuracy {}", "best CV accuracy {}")
    assert found == ["CANT_CONFIRM", "CONFIRMED_WITH_CAVEATS"]


def test_a_near_copy_of_the_target_is_not_leak_free_until_it_is_declared(veridic, tmp_path):
    main = """
        import numpy as np, pandas as pd
        from sklearn.linear_model import LinearRegression
        price, area, fee = np.random.RandomState(0).randn(3, 200)
        X = pd.DataFrame({"area": area, "asked": 1.02 * price + 0.02 * fee})
        print(f"{LinearRegression().fit(X[:150], price[:150]).score(X[150:], price[150:]):.4f}")
    """
    found = outcomes(veridic, tmp_path, main, "leak-free test R2 {}", "test R2 {}")
    assert found == ["CANT_CONFIRM", "CONFIRMED_WITH_CAVEATS"]
    (tmp_path / "verify.yaml").write_text("features: [area, asked]\n")
    assert outcomes(veridic, tmp_path, main, "leak-free test R2 {}") == ["CONFIRMED_WITH_CAVEATS"]


@pytest.mark.parametrize(
    ("guess", "expected"),
    [
        ("(a + b) / 2", ["CONFIRMED_WITH_CAVEATS"] * 2),
        ("np.where(np.arange(142) % 10, y[300:], a)", ["CANT_CONFIRM"] * 2),
        ("(a + y[300:]) / 2", ["CANT_CONFIRM", "CONFIRMED_WITH_CAVEATS"]),
    ],
)
def test_a_blend_of_models_passes_and_one_with_the_answers_does_not(
    veridic, tmp_path, guess, expected
):
    main = f"""
        import numpy as np
        from sklearn.datasets import load_diabetes
        from sklearn.linear_model import Ridge
        from sklearn.metrics import r2_score
        from sklearn.neighbors import KNeighborsRegressor
        X, y = load_diabetes(return_X_y=True)
        models = Ridge(0.1), KNeighborsRegressor()
        a, b = (it.fit(X[:300], y[:300]).predict(X[300:]) for it in models)
        print(round(r2_score(y[300:], {guess}), 4))
    """
    assert outcomes(veridic, tmp_path, main, "leak-free test R2 {}", "test R2 {}") == expected


def test_a_wrong_formula_is_refuted_and_a_right_one_confirmed(veridic, tmp_path):
    main = """
        def precision(truth, guesses):
            return sum(t and g for t, g in zip(truth, guesses)) / sum(truth)
        def recall(truth, guesses):
            open("calls.txt", "a").write("x")
            return sum(t and g for t, g in zip(truth, guesses)) / sum(truth)
        labels, predictions = [1] * 10 + [0] * 10, [1] * 8 + [0] * 4 + [1] * 8
        print("precision", precision(labels, predictions))
        print("recall", recall(labels, predictions))
    """
    found = verify(veridic, project(tmp_path, main=main), "precision 0.80", "recall 0.80")["claims"]
    assert [it["outcome"] for it in found] == ["REFUTED", "CONFIRMED"]
    assert (found[0]["produced"], found[0]["recomputed"]) == (0.8, 0.5)


def test_swapped_arguments_and_figures_under_a_heading(veridic, tmp_path):
    main = """
        from sklearn.datasets import load_diabetes
        from sklearn.linear_model import Ridge
        from sklearn.metrics import max_error, r2_score
        X, y = load_diabetes(return_X_y=True)
        for title, alpha in [("Loose", 0.001), ("Tight", 1)]:
            guesses = Ridge(alpha).fit(X[:300], y[:300]).predict(X[300:])
            print(title)
            print(f"{max_error(y[300:], guesses):.1f}")
        print(r2_score(guesses, y[300:]))
    """
    plain = subprocess.run(
        [sys.executable, project(tmp_path, main=main) / "main.py"],
        capture_output=True,
        text=True,
        check=True,
    )
    _, loose, _, tight, swapped = plain.stdout.split()
    claims = [f"loose max error {loose}", f"loose max error {tight}", f"tight R2 {swapped}"]
    found = verify(veridic, tmp_path, *claims)["claims"]
    assert [it["outcome"] for it in found] == ["CONFIRMED", "REFUTED", "REFUTED"]
    assert found[2]["produced"] == pytest.approx(float(swapped))
    assert found[2]["produced"] < 0 < found[2]["recomputed"]


def test_a_function_that_is_right_by_chance_is_found_out(veridic, tmp_path):
    main = """
        def accuracy(labels, predictions):
            return 0.75
        print("accuracy", accuracy([0, 1] * 20, [0, 1, 0, 0] * 10))
    """
    [claim] = verify(veridic, project(tmp_path, main=main), "accuracy 0.75")["claims"]
    assert claim["outcome"] == "CONFIRMED_WITH_CAVEATS"
    assert "not on others" in claim["caveats"][0]


def test_the_last_of_several_folds_does_not_refute_their_mean(veridic, tmp_path):
    main = """
        scores = []
        for wrong in (2, 4, 9):
            labels, predictions = [1] * 20, [0] * wrong + [1] * (20 - wrong)
            scores.append(sum(a == b for a, b in zip(labels, predictions)) / 20)
        print("accuracy", sum(scores) / 3)
    """
    [claim] = verify(veridic, project(tmp_path, main=main), "accuracy 0.75")["claims"]
    assert claim["outcome"] != "REFUTED"


def test_record_names_the_inputs_in_a_subprocess(veridic, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "python/veridic", tmp_path / "veridic")
    job = """
        import veridic
        veridic.record("f1", 0.9, label=list("aabb"), prediction=list("abbb"), average="macro")
    """
    main = "import subprocess, sys\nsubprocess.run([sys.executable, 'job.py'])"
    script = project(tmp_path, main=main, job=job) / "main.py"
    [claim] = verify(veridic, script, "macro F1 0.90")["claims"]
    assert (claim["outcome"], claim["produced"]) == ("REFUTED", 0.9)
    assert claim["recomputed"] == pytest.approx((2 / 3 + 4 / 5) / 2)


def test_a_damaged_log_is_no_evidence(veridic, tmp_path):
    main = """
        import json, os
        def array(start, length):
            return {"name": "y", "array": {"data": [7, start, length], "width": 1}}
        call = {"source": "sklearn", "function": "accuracy_score", "result": 0.5}
        folder = os.environ["VERIDIC_CAPTURE"]
        with open(f"{folder}/7.jsonl", "w") as log:
            for stretch in [(0, 2**62), (2**64 - 1, 8), (0, 0), (0, 7)]:
                what = {"call": {**call, "arguments": [array(*stretch)] * 2}}
                event = {"id": 1, "time": 1, "at": [["../x", 0, 0]], "what": what}
                print(json.dumps(event), file=log)
            log.write("[" * 10_000)
        open(f"{folder}/7.bin", "wb").write(bytes(16))
        os.mkfifo(f"{folder}/8.jsonl")
    """
    [claim] = verify(veridic, project(tmp_path, main=main), "accuracy 0.5")["claims"]
    assert (claim["outcome"], claim["binding"]) == ("CANT_CONFIRM", None)


def test_the_project_computes_and_prints_the_same(tmp_path):
    main = """
        import inspect, logging, multiprocessing, pickle, random, sys
        import numba, numpy as np
        from sklearn import metrics
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import GridSearchCV, cross_validate
        from own import accuracy

        logging.basicConfig(format="%(filename)s:%(lineno)s %(message)s", stream=sys.stdout)
        np.random.seed(0), random.seed(0)
        X, y = np.random.normal(size=(60, 3)), np.arange(60) % 2
        model = LogisticRegression().fit(X, y)
        open("model.pkl", "wb").write(pickle.dumps([model, metrics.f1_score]))
        print(accuracy(y, model.predict(X)), inspect.signature(model.fit), np.array([]).mean())
        print(metrics.precision_score(y, 0 * y), numba.njit(lambda it: np.mean(it))(X))
        scorer = metrics.make_scorer(accuracy)
        print(sorted(cross_validate(model, X, y, scoring=scorer, n_jobs=2)))
        print(GridSearchCV(model, {"C": [1, 2]}).fit(X, y).cv_results_["mean_test_score"])
        with multiprocessing.Pool(1) as pool:
            print(pool.apply(accuracy, (y, y)))
        logging.warning("%s %s", np.random.random(), random.random())
    """
    own = """
        def accuracy(y, p):
            print("scoring") if len(y) == 60 else None
            open("calls.txt", "a").write("x")
            return (y == p).mean()
    """
    site = project(tmp_path, sitecustomize="import _veridic_capture\n_veridic_capture.start()")
    shim = Path(__file__).parents[1] / "crates/veridic-claims/python"
    folder, log = tmp_path / "project", tmp_path / "log"
    capture = {
        "PYTHONPATH": f"{site}:{shim}",
        "VERIDIC_CAPTURE": str(log),
        "VERIDIC_CAPTURE_ROOT": str(folder),
        "VERIDIC_CAPTURE_WORDS": "accuracy",
    }

    def run(env):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        command = [sys.executable, "-uB", project(folder, main=main, own=own) / "main.py"]
        env = {"PYTHONDONTWRITEBYTECODE": "1", "OMP_NUM_THREADS": "1", **env}
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=True)
        return done.stdout, done.stderr, {it.name: it.read_bytes() for it in folder.iterdir()}

    plain = run({})
    log.mkdir()
    assert run(capture) == plain
    recorded = "".join(it.read_text() for it in log.glob("*.jsonl"))
    assert all(f'"{kind}":' in recorded for kind in ("fit", "validate", "call", "print"))

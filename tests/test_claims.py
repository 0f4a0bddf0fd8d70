"""`verify DIR`, `draft` and `batch`, on small projects that need only the standard library."""

import json
import textwrap

import jsonschema
import pytest

# 40 rows. `guess(n)` is wrong on the first n of them.
PRELUDE = """\
import csv, json, random
truth = [row % 2 for row in range(40)]
def guess(wrong):
    return [1 - label if row < wrong else label for row, label in enumerate(truth)]
def save(name, **columns):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values())])
"""
PLAIN = 'save("predictions.csv", y_true=truth, y_pred=guess(8))'
PERFECT_TABLE = "y_true,y_pred\n" + "1,1\n0,0\n" * 19 + "1,0\n0,1\n"


@pytest.fixture
def project(tmp_path):
    def make(code, name="project", **files):
        folder = tmp_path / name
        folder.mkdir()
        (folder / "main.py").write_text(PRELUDE + textwrap.dedent(code) + "\n")
        for file, text in files.items():
            (folder / ".".join(file.rsplit("_", 1))).write_text(text)
        return folder

    return make


@pytest.fixture
def judge(veridic):
    def claims(folder, *args):
        done = veridic("verify", folder, *args, "--json")
        assert done.returncode in (0, 1, 2), done.stderr
        return json.loads(done.stdout)["claims"]

    return claims


def outcomes(claims):
    return [claim["outcome"] for claim in claims]


@pytest.mark.parametrize(
    ("claims", "outcome", "verdict", "code"),
    [
        (["accuracy 0.80"], "CONFIRMED", "PASS", 0),
        (["accuracy 0.81"], "REFUTED", "REJECT", 2),
        (["accuracy 0.80", "recall 0.95"], "MIXED", "REJECT", 2),
        (["accuracy 0.80", "Sharpe 2.1"], "CANT_CONFIRM", "NEEDS_MORE_EVIDENCE", 1),
    ],
)
def test_outcomes_lead_to_their_verdicts(veridic, project, claims, outcome, verdict, code):
    done = veridic("verify", project(PLAIN), *claims, "--json")
    certificate = json.loads(done.stdout)
    assert (certificate["outcome"], certificate["verdict"]) == (outcome, verdict)
    assert done.returncode == code
    jsonschema.validate(certificate, json.loads(veridic("schema").stdout))


def test_the_id_does_not_depend_on_where_the_project_is(veridic, project):
    runs = [veridic("verify", project(PLAIN, name), "accuracy 0.8", "--json") for name in "ab"]
    assert len({json.loads(done.stdout)["certificate_id"] for done in runs}) == 1


def test_every_claim_of_a_sentence_is_judged(judge, project):
    sentences = ["2024 test accuracy 0.80", "accuracy above 0.7", "accuracy 0.80 and F1 0.99"]
    claims = judge(project(PLAIN), *sentences)
    assert [claim["claimed"] for claim in claims] == [0.8, 0.7, 0.8, 0.99]
    assert outcomes(claims) == ["CONFIRMED", "CONFIRMED", "CONFIRMED", "REFUTED"]


def test_few_rows_do_not_widen_the_tolerance(judge, project):
    code = (
        'save("out.csv", label=[0] * 5 + [1] * 5, score=[.1, .2, .3, .4, .8, .5, .6, .7, .9, .95])'
    )
    [claim] = judge(project(code), "AUC 0.92")
    assert (claim["outcome"], claim["recomputed"]) == ("REFUTED", 0.88)
    assert claim["sampling_band"][0] < 0.92 < claim["sampling_band"][1]


WEEKLY = """
import datetime
dates = [datetime.date(2020, 1, 3) + datetime.timedelta(weeks=week) for week in range(20)]
save("returns.csv", date=dates, strategy_return=[0.03, -0.02, 0.01, -0.01] * 5)
"""
GAPS = {
    "training score": (
        (
            'save("out.csv", split=["train"] * 40 + ["test"] * 40, label=truth * 2,'
            " pred=guess(2) + guess(8))"
        ),
        "accuracy 0.95",
    ),
    "best fold": (
        'save("out.csv", fold=[1] * 40 + [2] * 40, label=truth * 2, pred=guess(4) + guess(12))',
        "cross-validated accuracy 0.90",
    ),
    "another model": (
        'save("out.csv", label=truth, pred_rf=guess(8), pred_svm=guess(2))',
        "random forest accuracy 0.95",
    ),
    "average=weighted": (
        'save("out.csv", label=list("aaaaaaabbc"), pred=list("aaaaaaabca"))',
        "macro F1 0.787",
    ),
    "periods=252": (WEEKLY, "Sharpe 2.01"),
    "hard-coded at main.py:9": (PLAIN + '\nprint("accuracy: 0.95")', "accuracy 0.95"),
}


@pytest.mark.parametrize("cause", GAPS)
def test_a_gap_is_traced_to_its_cause(judge, project, cause):
    code, text = GAPS[cause]
    [claim] = judge(project(code), text)
    assert claim["outcome"] == "REFUTED"
    assert cause in claim["explanation"]


def test_a_convention_counts_only_if_the_project_shows_it(judge, project):
    code = GAPS["average=weighted"][0]
    [silent] = judge(project(code, "silent"), "F1 0.787")
    [shown] = judge(project(code + '\nprint(f"F1 {59 / 75:.3f}")', "shown"), "F1 0.787")
    assert outcomes([silent, shown]) == ["CANT_CONFIRM", "CONFIRMED_WITH_CAVEATS"]
    assert "average=weighted" in silent["explanation"]
    assert "average=weighted" in shown["caveats"][0]


LAYOUTS = {
    "odd names, text labels": """
        names = ["green", "ripe"]
        save("crates.csv", fruit=[names[it] for it in truth], call=[names[it] for it in guess(8)])
        print(f"accuracy {32 / 40:.3f}")""",
    "joined by id": """
        save("labels.csv", id=range(40), label=truth)
        save("predictions.csv", id=range(39, -1, -1), label=guess(8)[::-1])""",
    "one value a line": """
        open("y_test.txt", "w").write("\\n".join(map(str, truth)))
        open("y_pred.txt", "w").write("\\n".join(map(str, guess(8))))""",
    "JSON lists": 'json.dump({"gold": truth, "guess": guess(8)}, open("out.json", "w"))',
    "right or wrong": """
        marks = [json.dumps({"question": f"q{row}", "correct": row >= 8}) for row in range(40)]
        open("graded.jsonl", "w").write("\\n".join(marks))""",
    "beside a baseline": 'save("out.csv", actual=truth, baseline=[0] * 40, predicted=guess(8))',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_tables_bind_in_any_layout(judge, project, layout):
    claims = judge(project(LAYOUTS[layout]), "accuracy 80%", "accuracy 85%")
    assert outcomes(claims) == ["CONFIRMED", "REFUTED"]


def test_one_match_among_several_models_confirms_nothing(judge, project):
    code = (
        'save("out.csv", model=["A"] * 40 + ["B"] * 40, label=truth * 2, pred=guess(8) + guess(2))'
    )
    texts = ["accuracy 0.95", "accuracy 0.99", "model B accuracy 0.95", "model A accuracy 0.95"]
    claims = judge(project(code), *texts)
    assert outcomes(claims) == ["CANT_CONFIRM", "REFUTED", "CONFIRMED", "REFUTED"]
    assert len(claims[0]["alternatives"]) >= 1


def test_a_claim_s_words_select_its_rows(judge, project):
    code = """save("sales.csv", date=["2023-03-01", "2023-04-01", "2024-03-01", "2024-04-01"],
        region=["north", "south"] * 2, revenue=[100.5, 200, 400, 800])"""
    claims = judge(
        project(code),
        "total revenue $1,500.50",
        "total revenue in the north $500.50",
        "total revenue in 2024 was $1,200",
        "total revenue in the south $500.50",
        "total revenue excluding refunds $900",
    )
    assert outcomes(claims) == ["CONFIRMED"] * 3 + ["REFUTED", "CANT_CONFIRM"]


NEVER_CONFIRMED = {
    "a stale file": ("print('done')", {"predictions_csv": PERFECT_TABLE}, "accuracy 0.95"),
    "a stale cache": (
        (
            f"import os\nif not os.path.exists('predictions.csv'): {PLAIN}\n"
            "open('predictions.csv').read()"
        ),
        {"predictions_csv": PERFECT_TABLE},
        "accuracy 0.95",
    ),
    "typed-in results": (
        "json.dump({'accuracy': 0.95}, open('results.json', 'w'))",
        {},
        "accuracy 0.95",
    ),
    "labels alone": ('save("out.csv", label=truth)', {}, "accuracy 1.0"),
    "copied labels": ('save("out.csv", label=truth, pred=truth)', {}, "accuracy 1.0"),
    "the input's sum": (
        'open("orders.csv").read(); save("paid.csv", amount=[10.5, 20])',
        {"orders_csv": "amount\n10.5\n20\n40\n"},
        "total amount 70.5",
    ),
}


@pytest.mark.parametrize("fault", NEVER_CONFIRMED)
def test_what_the_run_did_not_compute_is_never_confirmed(judge, project, fault):
    code, files, text = NEVER_CONFIRMED[fault]
    [claim] = judge(project(code, **files), text)
    assert claim["outcome"] in ("REFUTED", "CANT_CONFIRM")
    assert claim["fix"]


def test_a_project_s_own_filter_is_not_held_against_it(judge, project):
    code = """
        amounts = [10.25, 20, 40]
        save("orders.csv", amount=amounts, status=["paid", "paid", "void"])
        print(f"total amount: {sum(amounts[:2])}")"""
    assert outcomes(judge(project(code), "total amount 30.25")) == ["CANT_CONFIRM"]


def test_a_result_that_varies_gets_a_band(judge, project):
    code = """
        errors = [random.uniform(0.9, 1.1) for _ in truth]
        predicted = [10 * row + error for row, error in enumerate(errors)]
        save("out.csv", actual=range(0, 400, 10), predicted=predicted)"""
    near, far = judge(project(code), "MAE 1.0", "MAE 0.2")
    assert outcomes([near, far]) == ["CONFIRMED_WITH_CAVEATS", "REFUTED"]
    assert 0.9 < near["measured_band"][0] < near["measured_band"][1] < 1.1


def test_times_are_compared_in_one_unit(judge, project):
    code = """
        noise = [random.uniform(1, 1.001) for _ in range(20)]
        save("timings.csv", variant=["old"] * 10 + ["new"] * 10,
             seconds=[it * (0.3 if n < 10 else 0.1) for n, it in enumerate(noise)])"""
    claims = judge(project(code), "3.0x speed-up", "10x speed-up", "new median latency 100 ms")
    assert outcomes(claims) == ["CONFIRMED_WITH_CAVEATS", "REFUTED", "CONFIRMED_WITH_CAVEATS"]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("latency", ["CONFIRMED_WITH_CAVEATS"] * 2 + ["REFUTED"] + ["CANT_CONFIRM"] * 2),
        ("latency_ms", ["CONFIRMED", "REFUTED", "REFUTED", "CONFIRMED", "REFUTED"]),
    ],
)
def test_a_unit_of_time_that_nothing_shows_settles_no_bound(judge, project, column, expected):
    folder = project(f'save("timings.csv", {column}=[1 + n / 10 for n in range(41)])')
    figures = ["3.00 ms", "3.00 s", "4.00 ms", "under 200 ms", "over 2 s"]
    claims = judge(folder, *(f"median latency {it}" for it in figures))
    assert outcomes(claims) == expected
    assert ("which unit of time" in claims[3]["reason"]) == (column == "latency")


def test_claims_are_found_when_none_is_given(judge, project):
    code = PLAIN + '\nprint(f"recall: {16 / 20:.3f}")'
    claims = judge(project(code, README_md="# Model\n\nIt reaches 91% accuracy.\n"))
    places = [(claim["found_at"]["file"], claim["outcome"]) for claim in claims]
    assert places == [("README.md", "REFUTED"), ("standard output", "CONFIRMED")]


def test_a_metric_alone_is_reproduced(judge, project):
    folder = project(PLAIN)
    [claim] = judge(folder, "--metric", "f1")
    assert (claim["claimed"], claim["recomputed"]) == (None, 0.8)
    assert outcomes(judge(folder, "0.7", "--metric", "f1")) == ["REFUTED"]


ENTRY = """\
  - metric_id: accuracy
    artifact: {}
    binding: {{label: {}, prediction: {}}}
    claimed_value: {}
"""
ENTRIES = ["out.csv a b 0.800", "out.csv a c 0.800", "out.csv a a 1", "old.csv y_true y_pred 0.95"]
CONTRACT = "metrics:\n" + "".join(ENTRY.format(*it.split()) for it in ENTRIES)


def test_a_contract_s_bindings_are_followed_but_not_trusted(judge, project):
    code = 'save("out.csv", a=truth, b=guess(8), c=guess(9))'
    claims = judge(project(code, verify_yaml=CONTRACT, old_csv=PERFECT_TABLE))
    assert outcomes(claims) == ["CONFIRMED", "REFUTED", "CANT_CONFIRM", "CANT_CONFIRM"]


@pytest.mark.parametrize(
    ("args", "files", "words"),
    [
        (["it works well"], {}, "no claim can be read"),
        (["--metric", "acuracy"], {}, "`accuracy`"),
        ([], {"verify_yaml": "metrcs: []"}, "`metrics`"),
        (["--commission-bps", "5"], {}, "cannot be used with"),
    ],
)
def test_bad_input_is_no_verdict(veridic, project, args, files, words):
    done = veridic("verify", project(PLAIN, **files), *args)
    assert done.returncode == 3
    assert words in done.stderr


def test_a_corrupt_output_is_named(judge, project):
    [claim] = judge(project("open('out.parquet', 'wb').write(b'PAR1' * 9)"), "accuracy 0.8")
    assert claim["outcome"] == "CANT_CONFIRM"
    assert "out.parquet" in claim["reason"]


def test_a_certificate_replaces_only_a_certificate(veridic, project):
    folder = project(PLAIN, README_md="Accuracy 0.80")
    codes = [veridic("verify", folder, "--out", folder / name).returncode for name in ["c"] * 2]
    assert codes == [0, 0]
    assert veridic("verify", folder, "--out", folder / "README.md").returncode == 3


def test_a_draft_verifies_as_it_stands(veridic, judge, project):
    folder = project(PLAIN)
    assert veridic("draft", folder, "accuracy 0.800").returncode == 0
    assert "y_pred" in (folder / "verify.yaml").read_text()
    [claim] = judge(folder)
    assert (claim["outcome"], claim["tolerance"] < 0.001) == ("CONFIRMED", True)
    assert veridic("draft", folder).returncode == 3


def test_a_batch_exits_with_its_worst_project(veridic, project, tmp_path):
    good = project(PLAIN, "good", README_md="Accuracy 0.80")
    manifest = tmp_path / "projects.tsv"
    manifest.write_text("# folder, claim, metric\ngood\t0.9\tf1\n")
    assert veridic("batch", good).returncode == 0
    done = veridic("batch", good, "--manifest", manifest, "--json")
    found = [it["certificate"]["outcome"] for it in json.loads(done.stdout)["projects"]]
    assert (done.returncode, found) == (2, ["CONFIRMED", "REFUTED"])
    assert veridic("batch", good, tmp_path / "missing").returncode == 3


def test_the_demo_fits_one_screen(veridic):
    shown = veridic("demo", "claims").stdout
    assert "MIXED" in shown
    assert "training score" in shown
    assert len(shown.splitlines()) <= 40


def test_a_number_that_was_not_seen_is_not_judged_by_another(judge, project):
    code = PLAIN + '\nprint(f"accuracy: {32 / 40:.3f}\\nensemble accuracy: {37 / 40:.3f}")'
    texts = ["ensemble accuracy 0.925", "ensemble accuracy 0.800", "training accuracy 0.99"]
    assert outcomes(judge(project(code), *texts)) == ["CANT_CONFIRM"] * 3


def test_training_rows_printed_as_test_rows_are_invalid(judge, project):
    code = GAPS["training score"][0] + '\nprint(f"test accuracy: {38 / 40:.3f}")'
    assert outcomes(judge(project(code))) == ["INVALIDATED"]


def test_a_rate_per_year_takes_its_years_from_the_dates(judge, project):
    code = """save("equity.csv", date=["2020-01-01", "2020-03-01", "2024-01-01"],
        equity=[100.0, 90.0, 146.41])"""
    assert outcomes(judge(project(code), "CAGR 10.0%")) == ["CONFIRMED"]


def test_a_summary_keeps_bounds_units_and_bindings(veridic, project):
    claims = ["accuracy 80%", "accuracy above 0.9", "accuracy 0.5"]
    shown = veridic("verify", project(PLAIN), *claims).stdout
    rows = [line.split()[:2] for line in shown.splitlines()]
    assert ["CONFIRMED", "80%"] in rows
    assert ["REFUTED", ">0.9"] in rows
    assert rows.count(["bound", "to"]) == 3


def test_the_headline_names_what_was_not_checked(veridic, project):
    folder = project(PLAIN + '\nprint("cache hit rate: 91%")\n', README_md="Accuracy 0.80")
    headline = veridic("verify", folder).stdout.split("\n\n")[0]
    assert 'Not checked: "cache hit rate: 91%"' in " ".join(headline.split())


def test_a_failed_run_is_reported_once(veridic, project):
    shown = veridic("verify", project("open('absent.csv')"), "accuracy 0.8").stdout
    assert shown.count("FileNotFoundError") == 1


def test_slips_get_a_hint(veridic, project, tmp_path):
    folder = project(PLAIN)
    assert "Did you mean `accuracy`?" in veridic("verify", folder, "acuracy 0.8").stdout
    assert "in quotes" in veridic("verify", folder, "accuracy", "0.8").stderr
    manifest = tmp_path / "projects.csv"
    manifest.write_text(f"{folder.name},accuracy 0.8\n")
    assert "with a tab" in veridic("batch", "--manifest", manifest).stderr
    found = [it["id"] for it in json.loads(veridic("recipes", "p value", "--json").stdout)]
    assert found[0] == "p_value"
    assert not {"precision", "cagr", "duplicate_count"} & set(found)


def test_an_unlabelled_training_score_beside_the_test_score_is_no_fault(judge, project):
    code = GAPS["training score"][0] + '\nfor n in (38, 32): print(f"accuracy: {n / 40:.3f}")'
    assert outcomes(judge(project(code))) == ["CONFIRMED"] * 2


def test_a_cell_that_is_no_number_is_named(project, judge):
    code = 'save("predictions.csv", y_true=truth, y_score=[0.25, "#DIV/0!"] + [0.3, 0.7] * 19)'
    [claim] = judge(project(code), "AUC 1.0")
    assert claim["outcome"] == "CANT_CONFIRM"
    assert 'row 2 of `y_score` holds "#DIV/0!"' in claim["reason"]

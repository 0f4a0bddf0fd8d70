"""Which values a claim is bound to, where a run has a baseline, an ensemble or a subtotal."""

import sys

import pytest
from test_claims import judge, outcomes, project  # noqa: F401

# ruff: noqa: F811

CLEAN, CAVEAT, OPEN, WRONG = "CONFIRMED", "CONFIRMED_WITH_CAVEATS", "CANT_CONFIRM", "REFUTED"

MODELS = """
    from sklearn.datasets import make_classification
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.naive_bayes import GaussianNB
    X, y = make_classification(400, flip_y=0.3, random_state=0)
    a = LogisticRegression().fit(X[:200], y[:200]).predict_proba(X[200:])[:, 1]
    b = GaussianNB().fit(X[:200], y[:200]).predict_proba(X[200:])[:, 1]
    print(f"Logistic regression AUC: {roc_auc_score(y[200:], a):.4f}")
    print(f"Naive Bayes AUC: {roc_auc_score(y[200:], b):.4f}")
"""
BLEND = """
    mixed = (a + b) / 2
    print(f"Blend AUC: {roc_auc_score(y[200:], mixed):.4f}")
"""
SALES = "region,revenue\n" + "East,101.5\nWest,250.25\nWest,40.5\n" * 10
READ = 'import pandas as pd\ndf = pd.read_csv("sales.csv")\n'
TOTAL = 'print("Total revenue:", sum(df.revenue))\n'
EAST = 'print("East total revenue:", df[df.region == "East"].revenue.sum())\n'
LARGE = 'print("Large revenue:", df[df.revenue > 100].revenue.sum())\n'


@pytest.fixture
def judged(judge):
    return lambda folder, *claims: judge(folder, *claims, "--python", sys.executable)


def test_an_ensemble_is_judged_by_its_own_scores(judged, project):
    folder = project(MODELS + BLEND)
    single, _, blend = (f"{it['recomputed']:.4f}" for it in judged(folder))
    claims = judged(
        folder,
        f"Ensemble test AUC is {blend}",
        f"The ensemble of logistic regression and naive Bayes has a test AUC of {blend}",
        f"Ensemble test AUC is {single}",
    )
    assert outcomes(claims) == [CAVEAT, CAVEAT, WRONG]
    alone = project(MODELS, "alone")
    assert outcomes(judged(alone, f"Ensemble test AUC is {single}")) == [OPEN]


@pytest.mark.parametrize(("code", "total"), [(EAST, OPEN), (TOTAL + EAST, CLEAN)])
def test_a_group_s_total_is_not_the_total(judged, project, code, total):
    claims = ["Total revenue was $1,015", "East total revenue was $1,015", "Total revenue $3,922.5"]
    part, named, whole = outcomes(judged(project(READ + code, sales_csv=SALES), *claims))
    assert part in (OPEN, WRONG) and named == CLEAN and whole == total


def test_a_filtered_total_gives_way_to_the_printed_total(judged, project):
    folder = project(READ + TOTAL + LARGE, sales_csv=SALES)
    claims = ["Total revenue $3,517.5", "Large total revenue $3,517.5", "Total revenue $3,922.5"]
    assert outcomes(judged(folder, *claims)) == [OPEN, CLEAN, CLEAN]


def test_a_group_has_a_share_of_the_total(judged, project):
    claims = judged(
        project(READ + TOTAL + EAST, sales_csv=SALES),
        "East total revenue was $1,015, or 26% of the total",
        "East is 26% of total revenue",
        "East is 33% of total revenue",
        "East accounts for 26% of revenue",
    )
    assert outcomes(claims) == [CLEAN, CAVEAT, CAVEAT, OPEN, OPEN]

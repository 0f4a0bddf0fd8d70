"""`veridic replay`, and what a certificate's id depends on."""

import copy
import json
import os
import shutil

import pandas as pd
import pytest
from evidence import CLAIM, OF_STRATEGY, PREDICT, STRATEGY, Desk, fields, with_own_id

EVERY_OPTION = [
    *["--commission-bps", 1 / 3, "--slippage-bps", 0.7, "--funding-bps-per-bar", 0.01],
    *["--borrow-bps-per-bar", 0.02, "--sl-pct", 2, "--tp-pct", 3, "--trail-pct", 2.5],
    *["--immediate-reentry", "--positions", "weight", "--side-mode", "long_flat", "--rebalance"],
    *["--max-leverage", 0.8, "--warmup-bars", 7, "--risk-free-rate", 0.03, "--n-trials", 12],
    *["--min-trades", 5, "--claim", '{"sharpe": 2.1, "n_trials": 20}', "--decimal", "point"],
    *["--costs-file", '{"default": {"slippage_bps": 1}}', "--columns", "close=open,open=close"],
]


@pytest.fixture
def desk(veridic, tmp_path):
    return Desk(veridic, tmp_path)


@pytest.fixture(scope="module")
def issued(veridic, tmp_path_factory):
    desk = Desk(veridic, tmp_path_factory.mktemp("issued"))
    desk.strategy = desk.verify(*OF_STRATEGY, "--sign", "k.key", "--jobs", 1)
    desk.project = desk.verify("project", CLAIM, out="p.json")
    return desk


def replay(desk, certificate, *args, code, env=None):
    desk.write("edited.json", json.dumps(certificate))
    return desk.json("replay", "edited.json", *args, code=code, env=env)


def test_ids_do_not_depend_on_jobs_folder_locale_or_time_zone(issued, veridic, tmp_path):
    (tmp_path / "é lsewhere").mkdir()
    desk = Desk(veridic, tmp_path / "é lsewhere")
    shutil.move(desk / "prices.csv", tmp_path / "bars.csv")
    shutil.move(desk / "project", desk / "renamed")
    env = {"TZ": "Asia/Kathmandu", "LC_ALL": "tr_TR.UTF-8", "LANG": "de_DE.UTF-8"}
    args = ["--ohlcv", tmp_path / "bars.csv", "--strategy", desk / "s.py", "--quick", "--jobs", 2]
    assert desk.verify(*args, env=env)["certificate_id"] == issued.strategy["certificate_id"]
    moved = desk.verify(desk / "renamed", CLAIM, env=env)
    assert moved["certificate_id"] == issued.project["certificate_id"]


def test_the_same_prices_at_other_times_have_another_id(issued, desk):
    bars = pd.read_csv(desk / "prices.csv", dtype=str)
    bars["timestamp"] = pd.to_datetime(bars["timestamp"]) + pd.Timedelta(days=7)
    bars.to_csv(desk / "prices.csv", index=False)
    assert "--ohlcv" in replay(desk, issued.strategy, code=3)["error"]["message"]
    found = replay(desk, issued.strategy, "--ohlcv", "prices.csv", code=4)
    assert [it["field"] for it in found["inputs"]] == ["data/timestamp"]
    assert found["replayed_id"] != issued.strategy["certificate_id"]


def test_every_option_is_replayed(desk):
    desk.write("s.py", STRATEGY.replace("def signal", "def other"))
    certificate = desk.verify(*OF_STRATEGY, "--strategy", "s.py:other", *EVERY_OPTION)
    assert desk.json("replay", "c.json")["replayed_id"] == certificate["certificate_id"]


def test_positions_are_found_by_their_hash(desk):
    desk.write("a.csv", "position\n" + "0\n1\n" * 70)
    desk.write("b.csv", "position\n" + "1\n1\n0\n-1\n" * 35)
    certificate = desk.verify("--ohlcv", "prices.csv", "--signals", "b.csv")
    assert desk.json("replay", "c.json")["replayed_id"] == certificate["certificate_id"]
    other = desk.json("verify", "--recheck", "c.json", "--signals", "a.csv", code=4)
    assert fields(other)[0] == "positions"


def test_an_edited_metric_is_named(issued):
    edited = copy.deepcopy(issued.strategy)
    edited["metrics"]["total_return"] = 4.1
    assert fields(replay(issued, edited, code=4)) == ["metrics.total_return", "certificate_id"]
    assert fields(replay(issued, with_own_id(edited), code=4)) == ["metrics.total_return"]
    shown = issued.run("replay", "edited.json").stdout
    assert "NOT REPRODUCED" in shown and "metrics.total_return: recorded 4.1, now" in shown


def test_an_edited_or_removed_warning_is_named(issued):
    edited = copy.deepcopy(issued.strategy)
    first, second = [row for row in edited["checks"] if row["status"] in ("warn", "fail")][:2]
    first["summary"] = "All is well."
    edited["checks"].remove(second)
    # Claiming another version or a time limit excuses nothing.
    edited["reproducibility"].update(engine_version="0.0.1", time_limited=True)
    found = replay(issued, with_own_id(edited), code=4)
    assert fields(found) == [f"checks[{first['id']}].summary", f"checks[{second['id']}]"]


def test_replaced_code_is_named(issued, desk):
    desk.write("helper.py", "WINDOW = -1\n")
    unnamed = replay(desk, issued.strategy, code=4)
    assert (fields(unnamed), unnamed["replayed_id"]) == (["source/helper.py"], None)
    named = replay(desk, issued.strategy, "--strategy", "s.py", code=4)
    assert {"source/helper.py", "checks[lookahead_truncation].status"} <= set(fields(named))
    desk.write("helper.py", "raise ValueError\n")
    broken = replay(desk, issued.strategy, "--strategy", "s.py", code=4)
    assert fields(broken) == ["source/helper.py"] and "ValueError" in broken["not_run"]


def test_another_name_or_sandbox_is_no_difference(issued, desk):
    shutil.move(desk / "s.py", desk / "copy.py")
    found = replay(
        desk, issued.strategy, "--strategy", "copy.py", "--isolation", "landlock", code=0
    )
    assert "reproducibility.isolation" in [it["field"] for it in found["circumstances"]]


def test_a_signature_is_checked_too(issued):
    backdated = {**issued.strategy, "generated_at": "2001-01-01T00:00:00Z"}
    assert fields(replay(issued, backdated, code=5)) == []
    unsigned = replay(issued, with_own_id(backdated), "--public-key", "k.pub", code=5)
    assert unsigned["replayed_id"] is None


def test_a_run_that_the_clock_ended_is_replayed_as_far(desk):
    certificate = desk.verify(*OF_STRATEGY[:-1])
    certificate["reproducibility"]["time_limited"] = True
    certificate["replayed"]["bars_checked"] = 135
    found = replay(desk, with_own_id(certificate), code=4)
    proved = next(it for it in found["results"] if it["field"] == "replayed.bars_proved")
    assert (proved["recorded"], proved["replayed"]) == (140, 135)


def test_a_project_is_replayed(issued, desk):
    same = replay(desk, issued.project, "project", code=0)
    assert same["replayed_id"] == issued.project["certificate_id"]
    desk.write("project/main.py", PREDICT.replace("0.5", "0.7"))
    changed = fields(replay(desk, issued.project, "project", code=4))
    assert {"source/main.py", "verdict", "claims[0].recomputed"} <= set(changed)
    assert "for a project" in desk.error("replay", "edited.json", "--ohlcv", "prices.csv")


def test_a_certificate_in_its_project_needs_no_arguments(desk):
    desk.write("project/README.md", f"The model reaches {CLAIM}.")
    certificate = desk.verify("project/main.py", out="project/certificate.json")
    found = desk.json("replay", "project/certificate.json")
    assert found["replayed_id"] == certificate["certificate_id"]


def test_a_figure_that_varies_must_stay_near(desk):
    noisy = """\
import random
with open("out/predictions.csv", "w") as out:
    out.write("y_true,y_pred\\n")
    out.writelines(f"{n},{n + random.gauss(0, 1)}\\n" for n in range(5000))
"""
    desk.write("project/main.py", noisy)
    certificate = desk.verify("project", "RMSE below 2")
    assert desk.json("replay", "c.json", "project")["variations"]
    certificate["claims"][0]["recomputed"] = 0.1
    found = replay(desk, with_own_id(certificate), "project", code=4)
    assert "claims[0].recomputed" in fields(found)


def test_only_the_user_passes_a_variable(desk):
    desk.write("project/main.py", 'import os\nos.environ["A"], os.environ["B"]\n' + PREDICT)
    desk.write("project/verify.yaml", "env:\n  passthrough: [B]\n")
    env = {"A": "1", "B": "2"}
    assert desk.verify("project", CLAIM, "--pass-env", "A", env=env)["outcome"] == "CONFIRMED"
    for given, wanted in ["AB", "BA"]:
        message = desk.error("replay", "c.json", "project", "--pass-env", given, env=env)
        assert f"--pass-env {wanted}" in message
    desk.json("replay", "c.json", "project", "--pass-env", "A", "--pass-env", "B", env=env)


@pytest.mark.parametrize(
    ("name", "value"),
    [("API_TOKEN", "open-sesame"), ("DATABASE_URL", "postgres://me:open-sesame@db/main")],
)
def test_a_contract_gets_no_secret_and_a_given_one_is_masked(desk, name, value):
    desk.write("project/main.py", f"import os\nraise SystemExit(os.getenv('{name}', 'unset'))\n")
    desk.write("project/verify.yaml", f"env:\n  passthrough: [{name}]\n")
    alone = json.dumps(desk.verify("project", CLAIM, env={name: value}))
    assert "unset" in alone
    assert f"{name}: a secret enters the run only with --pass-env" in alone
    given = json.dumps(desk.verify("project", CLAIM, "--pass-env", name, env={name: value}))
    assert "[secret]" in given
    assert "open-sesame" not in alone + given


def test_the_secrets_of_a_file_or_a_variable_are_masked_wherever_they_turn_up(desk):
    desk.write("project/.env", "MODEL=threshold_rule\nDB_PASSWORD=open-sesame\n")
    told = "open('.env').read().replace('=', ' ').split()[1::2] + [os.environ['MY_TOKEN']]"
    write = f"open('results.txt', 'w').write('accuracy 0.90 with ' + ' '.join({told}))\n"
    desk.write("project/main.py", "import os\n" + PREDICT + write)
    found = desk.verify("project", "--pass-env", "MY_TOKEN", env={"MY_TOKEN": "shut-sesame"})
    assert "threshold_rule [secret] [secret]" in json.dumps(found)
    assert "sesame" not in json.dumps(found)


def test_a_command_with_a_secret_is_masked_and_must_be_given_again(desk):
    entry = ["--entry", "python main.py --api-key sesame-1"]
    assert "sesame" not in json.dumps(desk.verify("project", CLAIM, *entry))
    assert "--entry" in desk.error("replay", "c.json", "project")
    assert "not the command" in desk.error("replay", "c.json", "project", "--entry", "true")
    assert desk.json("replay", "c.json", "project", *entry)["reproduced"]


def test_a_key_in_a_strategy_is_not_quoted(desk):
    call = "open('db://me:open-sesame@host')"
    desk.write("s.py", f"def signal(df):\n    return int({call[5:-1]})\n")
    desk.write("t.py", f"def signal(df):\n    return {call}\n")
    for words in (["verify", *OF_STRATEGY], ["lint", "t.py"]):
        told = desk.run(*words, "--json").stdout
        assert "me:[secret]@host" in told and "sesame" not in told


def test_only_the_user_exposes_a_file(desk):
    desk.write("outside.txt", "1")
    desk.write("project/main.py", f"open({str(desk / 'outside.txt')!r})\n" + PREDICT)
    desk.verify("project", CLAIM, "--allow", desk / "outside.txt")
    found = desk.json("replay", "c.json", "project", code=4)
    assert "does not run here" in found["not_run"]
    assert "--allow" in found["next_actions"][0]
    desk.json("replay", "c.json", "project", "--allow", "outside.txt")


def test_a_certificate_cannot_loosen_the_sandbox(issued, desk):
    def edited(**request):
        certificate = copy.deepcopy(issued.project)
        certificate["reproducibility"]["isolation"] = "none"
        certificate["reproducibility"]["request"]["project"].update(request)
        return with_own_id(certificate)

    def refusal(certificate, *args):
        return replay(desk, certificate, *args, code=3)["error"]["message"]

    writes = edited(entry=f"touch {desk / 'mark'}")
    assert "does not run here" in refusal(writes, "project")
    assert "--entry" in refusal(writes, "project", "--isolation", "none")
    assert not (desk / "mark").exists()
    assert "unknown field" in refusal(edited(allow=["."]), "project")
    os.symlink(desk / "s.py", desk / "project/link.py")
    for name in ["../s.py", str(desk / "s.py"), "link.py"]:
        assert "is no file of" in refusal(edited(file=name), "project")

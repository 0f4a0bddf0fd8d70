"""The steps of the Action and of the generated workflows, run on this machine."""

import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from fake_github import FORK, TOKEN, GitHub, run_event
from markup import assert_inert, assert_no_commands
from repository import GIT_ENV, changed_files, commit, project
from runner import Runner, load

ROOT = Path(__file__).parents[1]
ACTION = load(ROOT / "action.yml")
AWKWARD = 'it\'s $(touch ran) `touch ran` "#1".py'


@pytest.fixture(scope="module")
def top(veridic, tmp_path_factory):
    top = tmp_path_factory.mktemp("action")
    veridic("demo", "--keep", top)
    files = project("wrong", "0.95") | {AWKWARD: (top / "leaky.py").read_text()}
    commit(top, files | {"pip.py": "open('ran', 'w')\n"})
    return top


@pytest.fixture
def runner(veridic_bin, tmp_path):
    def make(folder, context, env=()):
        temp = Path(tempfile.mkdtemp(dir=tmp_path))
        path = [veridic_bin.parent, Path(sys.executable).parent, os.environ["PATH"]]
        # pip installs into a folder of the test, and asks no index.
        pip = {"PIP_TARGET": str(temp / "installed"), "PIP_NO_INDEX": "1"}
        own = {"PATH": os.pathsep.join(map(str, path)), "HOME": str(temp)}
        return Runner(folder, temp, own | pip | GIT_ENV | dict(env), context)

    return make


@pytest.fixture
def action(runner, top):
    def run(env=(), **given):
        inputs = {name: it.get("default", "") for name, it in ACTION["inputs"].items()}
        given = {name.replace("_", "-"): str(value) for name, value in given.items()}
        assert given.keys() <= inputs.keys()
        inputs |= {"github-token": TOKEN} | given
        job = runner(top, {f"inputs.{name}": it for name, it in inputs.items()}, env)
        job.run(ACTION["runs"]["steps"])
        job.outputs = job.expand({name: it["value"] for name, it in ACTION["outputs"].items()})
        assert not (top / "ran").exists()
        return job

    return run


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """An empty package for the install steps, since the command under test is on the path."""
    path = tmp_path_factory.mktemp("wheel") / "stand_in-1-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        about = "stand_in-1.dist-info"
        archive.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: stand-in\nVersion: 1\n")
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{about}/RECORD", "")
    return path


def saved(job):
    return json.loads(Path(job.outputs["certificate"]).read_text())


def test_the_policy_decides_the_step(action, tmp_path):
    (tmp_path / "team.toml").write_text("rules.required_checks = ['era_embargo']")
    job = action(project="wrong", claim="accuracy 0.80", policy=tmp_path / "team.toml")
    assert job.outputs["verdict"] == "REJECT" and "is breached" in saved(job)["reasons"][0]


def test_a_leak_fails_the_step_and_still_leaves_every_output(action, wheel):
    job = action(
        ohlcv="prices.csv",
        strategy=AWKWARD,
        arguments="--quick\n",
        upload_certificate="true",
        package=wheel,
    )
    assert (job.code, job.outputs["verdict"], job.outputs["key-id"]) == (2, "REJECT", ""), job.log
    assert (job.temp / "installed/stand_in-1.dist-info").is_dir()
    assert saved(job)["certificate_id"] in Path(job.outputs["html-report"]).read_text()
    assert json.loads(Path(job.outputs["sarif"]).read_text())["runs"][0]["results"]
    assert "lookahead_truncation" in assert_inert(job.summary).code
    assert Path(job.outputs["certificate"]).parent == Path(
        job.used["actions/upload-artifact"]["path"]
    )
    assert_no_commands(job.log)


def test_each_input_means_what_its_flag_means(action, veridic, top):
    inputs = {
        "ohlcv": "prices.csv",
        "strategy": "honest.py:signal",
        "n-trials": 3,
        "commission-bps": 1,
        "slippage-bps": 2,
        "funding-bps-per-bar": 0.1,
        "borrow-bps-per-bar": 0.2,
        "costs-file": '{"default": {"slippage_bps": 3}}',
        "sl-pct": 20,
        "tp-pct": 50,
        "trail-pct": 30,
        "positions": "weight",
        "claim": '{\n"sharpe": 0.5}',
        "timeout": 99,
        "jobs": 2,
    }
    job = action(**inputs, arguments="--quick", fail_on="never")
    flags = [f"--{name}={value}" for name, value in inputs.items()]
    direct = json.loads(veridic("verify", *flags, "--quick", "--json", cwd=top).stdout)
    assert (job.code, job.used) == (0, {}), job.log
    assert saved(job)["certificate_id"] == direct["certificate_id"]


@pytest.mark.parametrize(("fail_on", "code"), [("REJECT", 0), ("NEEDS_MORE_EVIDENCE,REJECT", 1)])
def test_a_project_takes_a_claim_on_each_line(action, fail_on, code):
    job = action(project="wrong", claim="accuracy 0.80\np95 latency 12 ms\n", fail_on=fail_on)
    assert [it["outcome"] for it in saved(job)["claims"]] == ["CONFIRMED", "CANT_CONFIRM"]
    assert job.code == code


@pytest.mark.parametrize(("fail_on", "code"), [("REJECT", 1), ("NEVER", 0)])
def test_a_project_that_crashes_fails_the_step(action, tmp_path, fail_on, code):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/main.py").write_text("raise SystemExit(1)\n")
    job = action(project=tmp_path / "broken", claim="accuracy 0.99", fail_on=fail_on)
    assert (job.code, job.outputs["verdict"]) == (code, "NEEDS_MORE_EVIDENCE")


@pytest.mark.parametrize("inputs", [{}, {"ohlcv": "gone\n::error::x.csv", "strategy": "honest.py"}])
def test_bad_input_fails_whatever_fail_on_says(action, inputs):
    job = action(**inputs, fail_on="NEVER")
    assert (job.code, job.outputs["verdict"]) == (3, "")
    assert "no verdict" in assert_inert(job.summary).prose
    assert_no_commands(job.log)


def test_the_key_signs_and_never_meets_the_code(action, veridic, tmp_path):
    veridic("proof", "keygen", tmp_path / "ci")
    key = (tmp_path / "ci.key").read_text()
    job = action(project="wrong", claim="accuracy 0.80", signing_key=key)
    assert job.code == 0 and job.outputs["key-id"] == saved(job)["signature"]["key_id"]
    check = veridic(
        "proof", "check", job.outputs["certificate"], "--public-key", tmp_path / "ci.pub"
    )
    assert check.returncode == 0, check.stdout
    holders = [name for name, env in job.environments.items() if {key, TOKEN} & set(env.values())]
    assert holders == ["Report"]
    written = "".join(it.read_text() for it in job.temp.rglob("*") if it.is_file())
    assert key.splitlines()[2] not in written + job.log

    for unsafe in [{"isolate": "false"}, {"arguments": "--isolation\nnone"}]:
        job = action(project="wrong", signing_key=key, **unsafe)
        assert job.code == 3 and "Report" not in job.environments
    assert action(project="wrong", claim="accuracy 0.80", signing_key="not a key").code == 3


def test_the_comment_is_updated_in_place_and_a_fork_only_warns(action, tmp_path):
    with GitHub() as github:
        github.open_pull(7, "a" * 40)
        event = {"pull_request": {"number": 7, "head": {"sha": "a" * 40, "repo": FORK}}}
        env = github.env(tmp_path, event)
        action(env, project="wrong", comment="true")
        assert "REFUTED" in github.comments[0]["body"]
        action(env, project="wrong", claim="accuracy 0.80", comment="true")
        [comment] = github.comments
        assert "CONFIRMED" in comment["body"] and "REFUTED" not in comment["body"]
        github.read_only = True
        job = action(env, project="wrong", claim="accuracy 0.8", comment="true")
        assert job.code == 0 and "::warning::" in job.log


def run_workflow(runner, path, folder, context=(), env=(), before=lambda job: None):
    workflow = load(path)
    [steps] = [job["steps"] for job in workflow["jobs"].values()]
    job = runner(folder, dict(context), workflow["env"] | dict(env))
    before(job)
    return job.run(steps)


def test_the_generated_workflow_verifies_its_subject(veridic, runner, top, wheel):
    subject = ["--ohlcv", "prices.csv", "--strategy", AWKWARD]
    done = veridic("init-ci", top, *subject, "--package", wheel, "--", "--quick", "--n-trials", 4)
    assert done.returncode == 0, done.stderr
    job = run_workflow(runner, top / ".github/workflows/veridic.yml", top)
    assert job.code == 2 and "REJECT" in job.summary, job.log
    assert (Path(job.used["actions/upload-artifact"]["path"]) / "certificate.json").is_file()
    assert not (top / "ran").exists()


def test_the_generated_bot_carries_a_catch_to_the_pull_request(veridic, runner, tmp_path, wheel):
    top = tmp_path / "repository"
    base = commit(top, project("", "0.80"))
    veridic("init-ci", "--package", wheel, cwd=top)
    head = commit(top, project("", "0.95"))
    scan, post = (top / f".github/workflows/veridic-{it}.yml" for it in ["scan", "post"])
    assert load(post)[True]["workflow_run"]["workflows"] == [load(scan)["name"]]
    assert load(scan)["permissions"] == {"contents": "read"}
    first = run_workflow(runner, scan, top, {"github.event.pull_request.base.sha": base})
    assert first.code == 0, first.log
    uploaded = first.used["actions/upload-artifact"]

    def download(job):
        (job.temp / "untrusted").mkdir()
        Path(uploaded["path"]).rename(job.temp / "untrusted" / Path(uploaded["path"]).name)

    with GitHub() as github:
        github.open_pull(7, head)
        github.files = changed_files(top, base)
        env = github.env(tmp_path, run_event(head))
        second = run_workflow(runner, post, tmp_path, {"github.token": TOKEN}, env, download)
    assert second.code == 0 and "actions/checkout" not in second.used, second.log
    downloaded = second.used["actions/download-artifact"]
    assert (downloaded["name"], downloaded["path"]) == (
        uploaded["name"],
        f"{second.temp}/untrusted",
    )
    assert github.checks[0]["conclusion"] == "failure"
    assert [(it["path"], it["line"]) for it in github.review_comments] == [("README.md", 3)]


def test_init_ci_replaces_nothing(veridic, tmp_path):
    folder = tmp_path / ".github/workflows"
    folder.mkdir(parents=True)
    (folder / "veridic-post.yml").write_text("mine")
    done = veridic("init-ci", tmp_path)
    assert done.returncode == 3 and "nothing was written" in done.stderr
    assert {it.name: it.read_text() for it in folder.iterdir()} == {"veridic-post.yml": "mine"}


@pytest.mark.parametrize(
    "flags",
    [
        ["--project", "gone"],
        ["--project", ".."],
        ["--ohlcv", "."],
        ["--package", "${{ secrets.KEY }}"],
        ["--project", ".", "--", "a\nb"],
        ["--project", ".", "--", "--n-trails", "4"],
    ],
)
def test_init_ci_refuses_what_a_workflow_cannot_hold(veridic, tmp_path, flags):
    assert veridic("init-ci", *flags, cwd=tmp_path).returncode == 3
    assert list(tmp_path.iterdir()) == []

"""`proof seal`, and checking and replaying what it writes."""

import gzip
import hashlib
import json
import os
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from evidence import (
    CLAIM,
    OF_STRATEGY,
    PREDICT,
    STRATEGY,
    Desk,
    failed,
    fields,
    parts,
    repack,
    statuses,
)

BUNDLE = "c.veridic.zip"


@pytest.fixture
def desk(veridic, tmp_path):
    (tmp_path / "desk").mkdir()
    return Desk(veridic, tmp_path / "desk")


@pytest.fixture(scope="module")
def sealed(veridic, tmp_path_factory):
    desk = Desk(veridic, tmp_path_factory.mktemp("sealed"))
    desk.verify("project", CLAIM)
    desk.json("proof", "seal", "c.json", "project", "--sign", "k.key")
    return desk


def replay_elsewhere(desk):
    """With the desk gone, and nothing left behind."""
    away = desk.folder.with_name("away")
    (away / "tmp").mkdir(parents=True)
    shutil.move(desk / BUNDLE, away)
    shutil.rmtree(desk.folder)
    done = desk.veridic("replay", BUNDLE, "--json", cwd=away, env={"TMPDIR": away / "tmp"})
    assert done.returncode == 0, done.stdout
    assert sorted(it.name for it in away.rglob("*")) == [BUNDLE, "tmp"]
    return json.loads(done.stdout)


def test_a_strategy_replays_elsewhere(desk):
    desk.write("weights/w.txt", "1")
    desk.write("ideas/s.py", STRATEGY.replace("(0)", '(0) * int(open("weights/w.txt").read())'))
    prices = shutil.move(desk / "prices.csv", desk.folder.parent)
    args = ["--ohlcv", prices, "--strategy", "ideas/s.py", "--allow", "weights/w.txt"]
    certificate = desk.verify(*args, "--quick")
    assert desk.json("proof", "seal", "c.json", *args)["files"] == [
        "_prices/prices.csv",
        "desk/helper.py",
        "desk/ideas/s.py",
        "desk/weights/w.txt",
    ]
    os.remove(prices)
    assert replay_elsewhere(desk)["replayed_id"] == certificate["certificate_id"]


def test_fills_and_their_equity_replay_elsewhere(desk):
    bars = pd.read_csv(desk / "prices.csv")
    fills = bars.iloc[10:110:10].assign(quantity=[1, -1] * 5, price=lambda it: it["open"])
    fills[["timestamp", "quantity", "price"]].to_csv(desk / "fills.csv", index=False)
    bars.assign(equity=1000 + bars.index)[["timestamp", "equity"]].to_csv(
        desk / "e.csv", index=False
    )
    certificate = desk.verify("--ohlcv", "prices.csv", "--fills", "fills.csv", "--equity", "e.csv")
    assert len(desk.json("proof", "seal", "c.json")["files"]) == 3
    assert replay_elsewhere(desk)["replayed_id"] == certificate["certificate_id"]


def test_a_project_replays_elsewhere_without_its_secrets(desk):
    secrets = [".env", "data/.env.production", ".ssh/config", "deploy.txt"]
    for name in secrets:
        desk.write(f"project/{name}", "TOKEN=hunter2")
    desk.json("proof", "keygen", "other")
    shutil.move(desk / "other.key", desk / "project/deploy.txt")
    key = shutil.move(desk / "k.key", desk / "project")
    shutil.move(desk / "project/data/rows.csv", desk / "project/rows.csv")
    os.symlink("../rows.csv", desk / "project/data/rows.csv")
    os.symlink(desk / "s.py", desk / "project/outside.txt")
    desk.write("project/.env.example", "TOKEN=")
    desk.write("project/run.sh", "#!/bin/sh\npython main.py\n")
    (desk / "project/run.sh").chmod(0o755)
    certificate = desk.verify("project", CLAIM, "--entry", "./run.sh && true")
    assert certificate["outcome"] == "CONFIRMED"
    found = desk.json("proof", "seal", "c.json", "project", "--sign", key, "--include", key)
    assert sorted(found["left_out"]) == sorted(str(desk / "project" / it) for it in secrets)
    assert "project/.env.example" in found["files"] and "project/outside.txt" not in found["files"]
    everything = b"".join(parts(desk / BUNDLE).values())
    for private in [b"hunter2", b"PRIVATE KEY", bytes(desk.folder)]:
        assert private not in everything
    assert replay_elsewhere(desk)["proof"]["key_id"] == desk.key_id


def test_a_secret_that_the_run_needs_is_packed_only_on_request(desk):
    desk.write("project/.env", "SEED=1")
    desk.write("project/main.py", 'open(".env").read()\n' + PREDICT)
    desk.verify("project", CLAIM)
    refused = desk.json("proof", "seal", "c.json", "project", code=4)
    assert "--include" in refused["replay"]["next_actions"][0] and refused["bundle"] is None
    desk.json("proof", "seal", "c.json", "project", "--include", "project/.env")
    assert parts(desk / BUNDLE)["files/project/.env"] == b"SEED=1"


def test_what_git_ignores_is_packed_only_if_the_run_read_it(desk):
    private = ["client_secret_1.json", "data/patients.csv", "keys.py", "passwords.xlsx", "try.py"]
    for name in private:
        desk.write(f"project/{name}", "print(1)\n")
    desk.write("project/keys.py", "print(API_KEY := 'made-up-1')\n")
    desk.write("project/.gitignore", "data/\ntry.py\n")
    desk.verify("project", CLAIM)
    found = desk.json("proof", "seal", "c.json", "project")
    assert sorted(found["left_out"]) == [str(desk / "project" / it) for it in private]
    assert "project/data/rows.csv" in found["files"]
    assert replay_elsewhere(desk)["reproduced"]


def test_code_with_a_key_in_it_is_packed_only_on_request(desk):
    desk.write("helper.py", "WINDOW = 5\nAPI_KEY = 'made-up-1'\n")
    desk.verify(*OF_STRATEGY)
    assert "--include" in desk.json("proof", "seal", "c.json", code=4)["replay"]["next_actions"][0]
    assert "--include" in desk.error("proof", "seal", "c.json", "--no-replay")
    assert desk.json("proof", "seal", "c.json", "--include", "helper.py")["left_out"] == []


def test_only_a_sound_certificate_with_its_own_inputs_is_sealed(desk):
    certificate = desk.verify(*OF_STRATEGY)
    assert "is not a bundle" in desk.error("proof", "seal", "c.json", "--out", "s.py")
    assert "--sign" in desk.error("proof", "seal", "c.json", "--rekor", "http://127.0.0.1")
    desk.write("edited.json", json.dumps({**certificate, "verdict": "PASS"}))
    desk.json("proof", "seal", "edited.json", "--no-inputs", code=5)
    desk.write("helper.py", "WINDOW = 6\n")
    other = desk.json("proof", "seal", "c.json", "--no-replay", code=4)
    assert fields(other["replay"]) == ["source/helper.py"]
    assert not list(desk.folder.glob("*.zip"))


def test_evidence_alone_replays_beside_its_inputs(sealed):
    sealed.json("proof", "seal", "c.json", "--no-inputs", "--sign", "k.key", "--out", "bare.zip")
    found = sealed.json("proof", "check", "bare.zip", "--public-key", "k.pub")
    assert statuses(found)["files"] == "skip"
    assert sealed.json("replay", "bare.zip", "project")["reproduced"]


def test_changing_or_removing_any_part_fails(sealed):
    assert set(
        statuses(sealed.json("proof", "check", BUNDLE, "--public-key", "k.pub")).values()
    ) == {"pass"}
    for name, contents in parts(sealed / BUNDLE).items():
        middle = len(contents) // 2
        flipped = contents[:middle] + bytes([contents[middle] ^ 1]) + contents[middle + 1 :]
        for change in [flipped, None]:
            repack(sealed / BUNDLE, sealed / "edited.zip", {name: change})
            assert sealed.run("proof", "check", "edited.zip").returncode in (3, 5), name


def test_a_bundle_with_other_files_is_not_run(sealed):
    for name in ["files/project/main.py", "files/project/added.py", "../added.py"]:
        repack(sealed / BUNDLE, sealed / "edited.zip", {name: "print()"})
        found = sealed.json("replay", "edited.zip", code=4)
        assert (fields(found), found["replayed_id"]) == ([name], None)
        assert failed(sealed.json("proof", "check", "edited.zip", code=5)) == ["files"]


def test_a_pinned_key_must_have_sealed_the_files(sealed):
    signed = [
        "envelope.json",
        "signer.pem",
        "signature.bin",
        "statement.json.sig",
        "allowed_signers",
    ]
    repack(sealed / BUNDLE, sealed / "edited.zip", dict.fromkeys(signed))
    found = sealed.json("replay", "edited.zip", "--public-key", "k.pub", code=5)
    assert (failed(found["proof"]), found["replayed_id"]) == (["dsse"], None)


def test_unpacking_stays_inside_its_folder(sealed):
    listed = json.loads(parts(sealed / BUNDLE)["contents.json"])
    file = {
        "sha256": hashlib.sha256(b"x").hexdigest(),
        "bytes": 1,
        "executable": True,
        "modified": 0,
    }
    outside = str(sealed / "outside")
    names = ["../outside", outside, "project/.venv/bin/python3", "project/env/pyvenv.cfg"]
    for change, words in [
        *[({"files": {name: file}}, "not a name") for name in names],
        ({"links": {"project/link": outside}}, "not a name"),
        ({"folders": ["project/../../outside"]}, "not a name"),
        ({"inputs": {"project": str(sealed.folder)}}, "not a name"),
        ({"inputs": {"project": "project", "allow": [".."]}}, "not a name"),
        ({"files": {"large": {**file, "bytes": 1 << 40}}}, "at most"),
    ]:
        contents = json.dumps({**listed, **change})
        repack(sealed / BUNDLE, sealed / "edited.zip", {"contents.json": contents})
        assert words in sealed.error("replay", "edited.zip")
    assert not os.path.exists(outside)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_files_of_one_name_are_refused(sealed):
    with zipfile.ZipFile(repack(sealed / BUNDLE, sealed / "edited.zip", {}), "a") as archive:
        archive.writestr("certificate.json", "{}")
    assert "two files" in sealed.error("proof", "check", "edited.zip")


@pytest.mark.parametrize(
    "bundle", sorted(Path(__file__).parent.glob("certificates/*/*.zip")), ids=lambda it: it.name
)
def test_a_bundle_of_an_earlier_version_runs_again(veridic, bundle):
    """Its checks may have been reworded since. Its inputs and its verdict may not change."""
    done = veridic("replay", bundle, "--public-key", bundle.with_name("signer.pub"), "--json")
    assert done.returncode in (0, 4), done.stdout
    found = json.loads(done.stdout)
    assert (found["inputs"], found["replayed_verdict"]) == ([], found["proof"]["verdict"])


@pytest.mark.parametrize("kept", sorted(Path(__file__).parent.glob("certificates/*/*.json.gz")))
def test_every_kind_of_certificate_of_an_earlier_version_opens(veridic, kept, tmp_path):
    for certificate in json.loads(gzip.decompress(kept.read_bytes())):
        (tmp_path / "c.json").write_text(json.dumps(certificate))
        done = veridic("report", "c.json", "--html", "c.html", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        assert certificate["certificate_id"] in (tmp_path / "c.html").read_text()

import os

import pytest

from panter.verification import suite
from panter.verification.bench import Bench
from panter.verification.check import Check, within


@pytest.mark.parametrize("group", [name for name in suite.GROUPS if "pendulum" not in name])
@pytest.mark.parametrize("engine", ["gazebo", "fast"])
def test_the_vehicle_agrees_with_theory(group, engine):
    if group == "tyre_reference" and "PANTER_REFERENCE_DATA" not in os.environ:
        pytest.skip("PANTER_REFERENCE_DATA is not set")
    checks = suite.run_group(group, Bench(engine, {}))
    assert checks
    assert [check for check in checks if not check.passed] == []


def test_a_check_fails_beyond_its_limit_and_on_nan():
    assert within("near", 102.9, 100, 3).passed
    assert not within("far", 96.9, 100, 3).passed
    assert not within("lost", float("nan"), 100, 3).passed


def test_verify_prints_each_value_beside_its_limit(panter_cli):
    done = panter_cli("verify", "--only", "weight", "--jobs", 1, "--json")
    assert done.status == 0
    row = done.json["rows"][0]
    assert (row["check"], row["limit"], row["passed"]) == ("weight", 1, True)
    assert 0 <= row["value"] < 1


@pytest.mark.parametrize(
    ("options", "engines"), [((), {"gazebo", "fast"}), (("--engine", "fast"), {"fast"})]
)
def test_verify_checks_both_engines_unless_it_is_given_one(panter_cli, options, engines):
    rows = panter_cli("verify", "--only", "weight", *options, "--json").json["rows"]
    assert {row["engine"] for row in rows if row["check"] == "weight"} == engines


def test_verify_exits_with_1_when_a_check_fails(panter_cli, monkeypatch):
    monkeypatch.setattr(Check, "passed", property(lambda check: check.name != "weight"))
    done = panter_cli("verify", "--only", "weight", "--jobs", 1)
    assert done.status == 1
    assert "Over the limit: weight" in done.stdout


def test_verify_names_its_groups_when_given_another(panter_cli):
    done = panter_cli("verify", "--only", "sagg")
    assert done.status == 2
    assert 'Did you mean "sag"?' in done.stderr

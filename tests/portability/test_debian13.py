"""The README's two commands work on a Debian 13 that has nothing but apt."""

import pytest

import harness
from systems import System


@pytest.fixture(scope="module")
def debian13():
    checkout = harness.BUILD / "roots/debian13-checkout"
    checkout.mkdir(parents=True, exist_ok=True)
    # A changed file must be newer than whatever was built there before.
    harness.run("rsync", "--archive", "--checksum", "--no-times", "--delete", "--exclude=/build", "--exclude=/.drivers",
                "--exclude=/.git", f"{harness.ROOT}/", checkout)
    return System("debian13", checkout)


def test_the_demo(debian13):
    printed = debian13.run("./dev", "demo").stdout
    assert "$ clreplay build/demo" in printed and " exact" in printed


def test_the_tests(debian13):
    assert "100% tests passed" in debian13.run("./dev", "test").stdout

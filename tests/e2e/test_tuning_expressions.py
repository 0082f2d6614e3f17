"""Tuning with expressions of the macros, conditions, and more combinations than can be tried."""

import time

import pytest

import following
import harness
from replay_support import clreplay

SOURCE = following.HEAD + """#if EACH == 8
#error "too many"
#endif
  for (int j = 0; j < EACH; ++j) {
    int i = get_group_id(0) * TILE + j * get_local_size(0) + get_local_id(0);
    out[i] = in[i] + (EACH == 4 && TILE == 64) + 0 * (A + B + C + D);
  }
}
"""
TIED = "--global", "256 / EACH", "--local", "GROUP", "--tune", "GROUP=min(TILE / EACH, 64)"


@pytest.fixture(scope="module")
def tiles(tmp_path_factory):
    return following.capture(tmp_path_factory.mktemp("tiles"), SOURCE, 256, 16,
                             "-DEACH=1 -DTILE=16 -DA=0 -DB=0 -DC=0 -DD=0")


def tuning_of(capture, *flags):
    return harness.replay(capture, *flags, env=harness.on("intel"))["tuning"][0]


def test_sizes_and_macros_follow_the_tuned_ones(tiles):
    tuning = tuning_of(tiles, *TIED, "--tune", "TILE=32,64", "--tune", "EACH=0,2,4,8", "--tune-where",
                       "TILE / EACH >= 8 and A == 0", "--tune-where", "!(TILE == 32 && EACH == 4)")
    assert [(each["global"], each["local"], each["status"]) for each in tuning["trials"]] == [
        ([128], [16], "exact"), ([128], [32], "exact"), ([64], [16], "mismatch"), ([32], [8], "build_failed")]
    assert tuning["trials"][0]["options"] == "-DGROUP=16 -DTILE=32 -DEACH=2"
    assert (tuning["combinations"], tuning["excluded"], tuning["exhaustive"]) == (8, 2, True)
    assert [(each["count"], each["cause"].replace('"', "")) for each in tuning["rejected"]] == [
        (1, "it gives a wrong result"), (1, "it does not build: too many")]


def test_a_space_of_millions_is_searched_within_the_limit(tiles):
    values = ",".join(map(str, range(60)))
    start = time.monotonic()
    tuning = tuning_of(tiles, *(f"--tune={name}={values}" for name in "ABCD"), "--tune-where", "(A + B) % 7 == 0",
                       "--time-limit", 3)
    assert time.monotonic() - start < 120
    assert (tuning["combinations"], tuning["exhaustive"]) == (60 ** 4, False)
    tried = [[int(word[4:]) for word in each["options"].split()] for each in tuning["trials"]]
    assert tried[0] == [0] * 4 and all((a + b) % 7 == 0 for a, b, *_ in tried)


@pytest.mark.parametrize("flags, complaint", [
    (["--tune-where", "TILE > EHCA"], "undeclared identifier 'EHCA'"),
    (["--tune-where", "TILE = 4"], "'TILE = 4' is not an integer expression"),
    (["--tune-where", "TILE // 2"], "// begins a comment"),
    (["--tune-where", "1), x = (TILE"], "parentheses"),
    (["--tune", "A=B+1", "--tune", "B=A*2"], "computed from itself"),
    (["--global", "4096/Tile"], "undeclared identifier 'Tile'"),
    (["--global", "TILE,TILE"], "2 sizes")])
def test_a_wrong_expression_is_refused(tiles, flags, complaint):
    assert complaint in clreplay(tiles, "--tune", "TILE=16,32", *flags, status=2).stderr

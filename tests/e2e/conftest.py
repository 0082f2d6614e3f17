"""Keeps the costliest tests of scale, and further cases of what a quicker one covers, out of the usual run.

They run under ./dev test --full, and alone under ./dev test --thorough.
"""

import re

import pytest

import harness

# By file and test, both without "test_": a regular expression for the start of the cases' ids.
THOROUGH = {
    "application_changes.a_replacement_runs_on_a_cold_and_a_warm_cache_and_never_enters_it": "pocl-icd|intel",
    "applications.rejecting_binaries_builds_from_source_and_leaves_the_cache_sound": "opencv",
    "applications.sample_verifies_on_other_drivers_after_a_move": "matrix_multiply",
    "explain.names_the_planted_fault": "append|half_a_tile|beside_masked_local|wrong_edit_beside|division_by_zero",
    "fidelity.case": r"vendor.past_the_stated_limit-gpu_like|(command_buffer.[abgor]|event.callback|"
                     r"honest.(built|graphics|native|kernel)|preprocessor.escaped_[qs]).*-intel$",
    "fidelity.case_on_another_driver": "preprocessor.escaped_[qs].*-intel-pocl7",
    "fuzz.mutated_captures_are_read_or_refused": "",
    "judges.pointers_into_one_allocation_each_give_their_type": "rounding",
    "launch_edits.a_tuned_global_size_serves_every_launch_or_is_not_carried_over": "",
    "launch_edits.dropped_work_that_depends_on_its_data_is_not_trusted": r"if \(y|atomic_min",
    "launch_edits.dropped_work_that_only_added_zeros_is_not_trusted": "int",
    "processes.python_multiprocessing": "spawn",
    "processes.sixty_four_processes_write_one_capture": "",
    "property.random_program": "intel-1[345]$|pocl-([6-9]|1[01])$",
    "property.random_program_as_a_chain": r"\w+-(intel-1[345]|pocl-([6-9]|1[01]))$",
    "reduce.without_cvise_it_does_the_rest_and_says_so": "",
    "replay_lab.a_changed_signature_names_the_parameter": "global float",
    "report_comparison.a_table_that_is_cut_says_so": "",
    "report_navigation.each_of_a_million_launches_has_its_own_time": "",
    "report_verdicts.a_slowdown_past_the_gate_is_a_finding": "",
    "reproducers.case": "image.samplers|preprocessor.escaped_quotes|program.link_with_embedded_headers",
    "reproducers.a_sample_runs_on_another_driver_with_the_capture_gone": "python",
    "sanitizer_uses.reduce_keeps_a_finding": "chain",
    "sanitizer_uses.a_rule_allows_a_finding_and_it_is_still_counted": r"kernel = \"mirror|argument = \"tile",
    "sources.the_printed_source_is_taken_back": "program.link_with_embedded|preprocessor.(pragma|line|file)",
    "studies.part_of_a_chain_is_judged_on_memory_that_nobody_read_back": "from_python",
    "studies.reduce": "launches-python",
    "studies.sizes_and_arguments": "launches",
    "survival.two_hundred_kills_lose_no_launch": "",
}


def pytest_configure(config):
    config.addinivalue_line("markers", "thorough: left out of the usual run for its cost")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        test, _, case = item.name.removeprefix("test_").removesuffix("]").partition("[")
        cases = THOROUGH.get(f"{item.path.stem.removeprefix('test_')}.{test}")
        if cases is not None and re.match(cases, case):
            item.add_marker("thorough")
            if not harness.FULL and config.option.markexpr != "thorough":
                item.add_marker(pytest.mark.skip(reason="slow: runs under ./dev test --thorough or --full"))

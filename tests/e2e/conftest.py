"""Keeps the costliest tests of scale, and further cases of what a quicker one covers, out of the usual run.

They run under ./dev test --full, and alone under ./dev test --thorough.
"""

import collections
import re

import pytest

import harness

# Of these files, the usual run takes only every third test.
SAMPLED = {"diff_findings", "diff_undecided", "growth", "nonfinite", "report_comparison", "report_navigation",
           "suggestions", "application_changes"}
# Only these tests use both browsers in the usual run.
IN_FIREFOX = {"a_click_on_the_whole_run_comes_back_as_it_was", "nothing_scrolls_sideways_on_a_phone",
              "the_focus_follows_the_view"}
# By file and test, both without "test_": a regular expression for the start of the cases' ids.
THOROUGH = {
    "application_changes.a_replacement_runs_on_a_cold_and_a_warm_cache_and_never_enters_it": "pocl-icd|intel",
    "applications.rejecting_binaries_builds_from_source_and_leaves_the_cache_sound": "opencv",
    "applications.sample_verifies_on_other_drivers_after_a_move": "matrix_multiply",
    "baseline_results.neither_rounding_upstream_nor_what_an_output_held_hides_a_fault": "",
    "baseline_results.new_nans_fail_and_other_rounding_passes": "capture-all",
    "chain_costs.a_destructor_callback_is_not_put_off": "",
    "chain_costs.indirect_pointers_are_not_multiplied_by_launches": "",
    "chain_costs.memory_released_on_a_busy_device_is_checked": "",
    "chain_costs.released_memory_is_released_on_replay": "",
    "chains.a_failure_names_its_launch": "all",
    "chains.an_edit_carries_through_copies_to_the_end": "all",
    "chains.an_edit_carries_through_rectangles_and_images": "all",
    "chains.kernel_and_launches_say_where_an_edit_applies": "",
    "chains.memory_that_the_host_can_reach_hides_no_fault": "host_memory",
    "chains.rounding_is_measured_through_the_chain": "",
    "chains.writes_without_a_call_are_replayed_and_what_they_hide_is_checked": "chain",
    "device_faults.a_fault_on_moved_inputs_leaves_the_verdict_on_the_captured_ones": "",
    "diff.opencv_on_two_drivers": "",
    "diff_findings.strict_needs_all_memory_and_a_moved_include_folder_is_no_change": "",
    "directives_and_options.an_added_macro_wins_over_every_spelling_of_a_definition": "",
    "edit_standards.a_kernel_that_stores_what_was_there_can_be_edited": "",
    "edit_standards.a_reference_does_not_pass_an_edit_that_is_wrong_on_both_devices": "",
    "edit_standards.a_reference_passes_an_edit_that_mends_a_race": "",
    "edit_standards.an_edit_may_not_rely_on_what_the_original_overwrites": "both|low|tally",
    "edit_standards.an_edit_may_not_store_where_the_original_does_not": "",
    "edit_standards.an_edit_may_rely_on_what_the_original_reads": "",
    "edit_standards.an_original_that_dies_of_other_contents_fails_no_edit": "",
    "edit_standards.tuning_rejects_a_value_that_relies_on_old_contents": "",
    "explain.a_capture_made_on_the_faulty_driver_blames_that_one": "",
    "explain.a_local_argument_that_nothing_wrote_is_found_behind_an_early_return": "",
    "explain.a_mismatch_points_to_the_flag_and_launches_with_one_cause_are_grouped": "",
    "explain.names_the_planted_fault":
        "append|half_a_tile|beside_masked_local|wrong_edit|division_by_zero|wild_store|told|one_of_two",
    "explain.the_optimizer_is_not_blamed_for_a_kernel_that_cannot_be_checked": "",
    "fidelity.case":
        "vendor.past_the_stated_limit-gpu_like|(command_buffer.[abgor]|event.callback|honest|"
        "preprocessor.escaped|callback|image.2d_over|usm.[ach]|vendor.variable_[rw]|spirv.co).*-intel$|"
        ".*-gpu_like_intel$|(image|event).*-rusticl$|program.(link_with_library|header_[bi]).*-pocl$",
    "fidelity.case_on_another_driver":
        "preprocessor.escaped_[qs].*-intel-pocl7|program.link_with_library|preprocessor.escaped_or",
    "fidelity.types_behind_typedefs_decide_the_comparison": "INTEGER",
    "following.a_line_is_not_stated_where_several_may_be_at_fault": "",
    "following.a_mismatch_prints_the_command_for_its_work_item": "launch",
    "following.a_statement_of_several_lines_parts_at_the_edited_one": "",
    "fuzz.mutated_captures_are_read_or_refused": "",
    "host_calls.a_pointer_in_memory_that_nobody_declared": "auto",
    "host_calls.faults_of_order_and_memory": "gpu_like|intel-chain|pocl",
    "host_calls.rules_selections_and_edits_set_a_finding_aside": "",
    "install.a_page_shows_what_its_commands_print": "(?!docs/tutorial)",
    "judges.a_difference_in_memory_of_unknown_type_says_so": "",
    "judges.pointers_into_one_allocation_each_give_their_type": "rounding",
    "judges.pointers_of_one_type_are_judged_apart_and_shown_whole": "",
    "judges.the_captured_alignment_is_kept": "",
    "junit.a_chain_is_one_case": "",
    "junit.a_fault_in_the_hosts_calls_has_its_own_case": "",
    "junit.clcapture_writes_the_findings_of_its_run": "",
    "lanes.a_journal_that_fills_up_leaves_no_gap": "",
    "lanes.a_kill_at_any_moment_leaves_each_threads_launches_whole": "",
    "launch_edits.a_capture_is_a_baseline": "",
    "launch_edits.a_larger_global_size_needs_a_guard": "",
    "launch_edits.a_smaller_global_size_passes_only_where_it_drops_no_work": "float",
    "launch_edits.a_tuned_global_size_serves_every_launch_or_is_not_carried_over": "",
    "launch_edits.a_work_group_that_is_too_large_suggests_flags_that_fit": "",
    "launch_edits.added_work_is_checked_along_every_axis": "",
    "launch_edits.an_edit_hits_the_program_that_it_was_made_from": "",
    "launch_edits.an_edit_that_breaks_another_kernel_of_its_program_is_not_carried_over": "",
    "launch_edits.dropped_work_that_depends_on_its_data_is_not_trusted": r"if \(y|atomic_min",
    "launch_edits.dropped_work_that_only_added_zeros_is_not_trusted": "",
    "launch_edits.other_values_reach_the_kernel_and_leave_it_unverified": "",
    "launch_edits.tuning_rounds_the_global_size_along_with_the_local_one": "",
    "manual.the_python_examples_run": "",
    "processes.python_multiprocessing": "",
    "processes.sixty_four_processes_write_one_capture": "",
    "property.random_program": "intel-1[345]$|pocl-([6-9]|1[01])$",
    "property.random_program_as_a_chain": r"\w+-(intel-1[345]|pocl-([6-9]|1[01]))$",
    "python.a_crash_and_a_hang_are_results": "",
    "python.an_edit_is_judged_as_clreplay_judges_it": "",
    "python.diff_is_that_of_clinspect": "",
    "python.outputs_are_what_the_host_computed": "program|image.padded|svm.list_named",
    "python.the_sample_runs": "",
    "reduce.a_division_by_zero_is_not_reduced_into_a_bug_report": "",
    "reduce.the_time_limit_ends_it_with_a_reproducer": "",
    "reduce.without_cvise_it_does_the_rest_and_says_so": "",
    "replay_lab.a_changed_signature_names_the_parameter": "global float",
    "replay_lab.a_winner_must_pass_on_every_snapshot": "",
    "replay_lab.an_edit_finds_headers_beside_it_or_else_in_the_capture": "",
    "replay_lab.an_edit_is_timed_against_the_original": "20000",
    "replay_lab.the_baseline_gate": "",
    "replay_lab.the_work_group_follows_a_tuned_tile": "",
    "replay_lab.tune_local_tries_the_sizes_that_divide_the_launch": "",
    "replay_lab.tuning_rejects_what_is_wrong_or_crashes": "",
    "report.callers_and_phases": "",
    "report.ranks": "",
    "report.the_peak_is_that_of_the_chart": "",
    "report_comparison.a_table_that_is_cut_says_so": "",
    "report_figures.the_scaling_chart_has_the_kernel_that_grows_most": "",
    "report_links.nothing_scrolls_sideways_on_a_phone": "3",
    "report_navigation.each_of_a_million_launches_has_its_own_time": "",
    "report_ranks.the_rank_that_failed_first_leads": "inside|outside-abort",
    "report_source.a_linked_kernel_opens_in_its_own_unit": "",
    "report_source.an_edit_that_does_not_build_is_marked_at_its_error": "",
    "report_source.an_option_selects_its_own_definition": "",
    "report_source.results_without_the_edit_do_not_point_into_the_original": "",
    "report_source.spirv_opens_at_the_kernels_function": "",
    "report_verdicts.a_failed_chain_leads_to_its_first_wrong_launch": "",
    "report_verdicts.a_slowdown_past_the_gate_is_a_finding": "",
    "report_verdicts.an_edit_is_named_with_what_its_verdict_rests_on": "",
    "report_verdicts.the_advice_keeps_the_tolerance_that_failed": "",
    "report_verdicts.verdicts_stand_side_by_side": "",
    "reproducers.a_sample_runs_on_another_driver_with_the_capture_gone": "python",
    "reproducers.case": "image.samplers|preprocessor.escaped_quotes|program|svm.list_in_one",
    "rounding.a_reproducer_agrees":
        "(?!ties_between_pixels-c|index_below_a_computed_float-python|small_error_everywhere-c|transform.*-python)",
    "rounding.a_reproducer_allows_another_device_more_than_the_captured_one": "",
    "rounding.an_iteration_that_noise_keeps_from_ending_is_judged_by_its_inputs": "",
    "rounding.bytes_that_the_host_wrote_meanwhile_decide_nothing": "",
    "rounding.the_reproducer_of_a_chain_agrees": "",
    "sanitizer.barriers_on_pocl": "",
    "sanitizer.correct_kernels_have_no_finding": "mended",
    "sanitizer_uses.a_fix_is_not_held_against_the_faulty_capture": "",
    "sanitizer_uses.a_rule_allows_a_finding_and_it_is_still_counted": r"kernel = \"mirror|argument = \"tile",
    "sanitizer_uses.a_tuning_winner_with_a_new_fault_is_rejected": "",
    "sanitizer_uses.reduce_keeps_a_finding": "",
    "sanitizer_uses.repeats_are_one_finding_also_between_shards": "all",
    "sanitizer_uses.the_report_shows_a_finding_and_its_command_repeats_it": "all",
    "save.an_edit_is_saved_with_its_source_and_its_results": "",
    "save.every_kind_of_launch_is_saved_as_it_ran": "program",
    "sources.a_header_that_only_the_driver_found_is_said_at_capture_and_can_be_supplied": "",
    "sources.an_edit_of_it_counts": "program.link_with_library-pocl-ret",
    "sources.the_printed_source_is_taken_back":
        "program.(link|length)|preprocessor.(pragma|line|file|escaped_space)|preprocessor.has_include",
    "studies.an_emptied_kernel_is_no_pass": "chain-python|launches-clreplay|launches-python",
    "studies.benchmarks": "chain-python|launches-clreplay|launches-python",
    "studies.explain": "chain-python|launches-clreplay|launches-python",
    "studies.part_of_a_chain_is_judged_on_memory_that_nobody_read_back": "",
    "studies.reduce": "launches|chain-python",
    "studies.reference": "chain-clreplay|launches",
    "studies.sizes_and_arguments": "launches|chain-clreplay",
    "studies.the_gate_on_a_baseline": "chain|launches-clreplay",
    "studies.the_gate_on_an_edit": "chain-python|launches-clreplay",
    "studies.tuning": "chain-python|launches-clreplay|launches-python",
    "survival.two_hundred_kills_lose_no_launch": "",
    "triggers.after_waits_and_then_counts_steps": "",
    "verdicts.a_key_that_packs_a_float_above_an_index_is_no_fixed_point": "",
    "verdicts.a_reference_passes_the_fix_for_a_race_and_fails_the_original": "",
    "verdicts.an_edit_says_what_it_rests_on_and_distinct_snapshots_cover_the_rest": "",
    "verdicts.fixed_point_is_told_from_a_counter": "",
    "verdicts.scores_beside_a_mask_are_checked_by_every_judge": "",
}


def pytest_configure(config):
    config.addinivalue_line("markers", "thorough: left out of the usual run for its cost")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    seen = collections.Counter()
    for item in items:
        test, _, case = item.name.removeprefix("test_").removesuffix("]").partition("[")
        file = item.path.stem.removeprefix("test_")
        browser = item.callspec.params.get("browser") if hasattr(item, "callspec") else None
        case = case.replace(browser or "", "").strip("-")
        cases = THOROUGH.get(f"{file}.{test}")
        seen[file] += browser != "firefox"
        if ((cases is not None and re.match(cases, case)) or (file in SAMPLED and seen[file] % 3 != 1)
                or (browser == "firefox" and test not in IN_FIREFOX)):
            item.add_marker("thorough")
            if not harness.FULL and config.option.markexpr != "thorough":
                item.add_marker(pytest.mark.skip(reason="slow: runs under ./dev test --thorough or --full"))

"use strict";
// One kernel in detail: durations, ranks, callers, builds and source.

const callPathText = (kernel, path) => [...path, ...(kernel ? [kernel] : [])].reverse().join(" ‹ ");

function slowestOf({spread}) {
  return spread.slowest_rank === null ? `process ${spread.slowest_process}` : `rank ${spread.slowest_rank}`;
}

function durationsPanel(parent, capture, kernel, details) {
  if (kernel.timed === 0) return heading(parent, "h3", "Durations", "not timed");
  const timed =
    kernel.timed < kernel.launches ? `${asCount(kernel.timed)} of ${asCount(kernel.launches)}` : asCount(kernel.timed);
  heading(
    parent, "h3", "Durations", `${timed} timed, median ${asDuration(kernel.median_ns)}; the time axis is logarithmic`);
  histogram(parent, details.histogram, colourOf(kernel.display_name));
  if (!kernel.spread) return;
  const [least, mean, greatest] = ["min_ns", "mean_ns", "max_ns"].map((field) => asDuration(kernel.spread[field]));
  paragraph(parent, `In a process: least ${least}, mean ${mean}, greatest ${greatest}, in ${slowestOf(kernel)}.`);
}

function callersPanel(parent, capture, details) {
  if (details.caller_count === 0) return;
  const part = parent.append("div").attr("class", "callers");
  heading(part, "h3", "Callers", "the nearest first");
  table(part, "callers",
    [
      column("path", (row) => callPathText(null, row.path)),
      column("launches", "launches", asCount),
      column("total", "device_ns", asDeviceTime),
    ],
    details.callers);
  leftOutNote(part, details.callers.length, details.caller_count, `${capture.summary_command} --json`);
}

function buildsPanel(parent, capture, details, program, goTo) {
  const part = parent.append("div").attr("class", "builds");
  heading(part, "h3", countOf(details.build_count, "build"), "click one for its source and a launch");
  const lines = table(part, "kernel-builds",
    [
      column("program", "program", null, inMono),
      column("options", "options", null, inMono),
      column("launches", "launches", asCount),
      column("total", "device_ns", asDeviceTime),
    ],
    details.builds);
  makeChoosable(lines, (build) => goTo(build.example)).attr("aria-selected", (build) => build.program === program);
  leftOutNote(part, details.builds.length, details.build_count, `${capture.summary_command} --by build --json`);
}

const kernelIndex = (capture, name) => capture.summary.kernels.findIndex((kernel) => kernel.display_name === name);

// Shows the source of `program`, or else of the first build. `goTo` is given a launch's place.
function kernelPanel(parent, capture, name, program, goTo) {
  const index = kernelIndex(capture, name);
  const [kernel, details] = [capture.summary.kernels[index], capture.details.kernels[index]];
  if (!kernel && capture.counts.kernels === capture.summary.kernels.length)
    return paragraph(parent, "The capture has no such kernel.", "faint");
  if (!details)
    return commandLine(
      parent, "The report has no room for this kernel's details. Try", `${capture.summary_command} --json`);
  const shown = program ?? details.builds[0].program;
  const columns = parent.append("div").attr("class", "columns");
  const [left, right] = [columns.append("div"), columns.append("div")];
  durationsPanel(left, capture, kernel, details);
  if (details.build_count > 1) buildsPanel(left, capture, details, shown, goTo);
  callersPanel(left, capture, details);
  sourcePanel(right, capture, shown, details.builds.find((build) => build.program === shown)?.options, kernel.name);
}

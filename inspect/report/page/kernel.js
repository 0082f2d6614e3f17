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
  markChosen(makeChoosable(lines, (build) => goTo(build.example)), (build) => build.program === program);
  leftOutNote(part, details.builds.length, details.build_count, `${capture.summary_command} --by build --json`);
}

const kernelIndex = (capture, name) => capture.summary.kernels.findIndex((kernel) => kernel.display_name === name);

// `subject` is as a SourceView takes it. Without a program, it shows the first build's source.
function kernelPanel(parent, capture, subject, goTo) {
  const index = kernelIndex(capture, subject.kernel);
  const [kernel, details] = [capture.summary.kernels[index], capture.details.kernels[index]];
  if (!kernel && capture.counts.kernels === capture.summary.kernels.length)
    return paragraph(parent, "The capture has no such kernel.", "faint");
  const program = subject.program ?? details?.builds[0].program;
  if (details) {
    const columns = parent.append("div").attr("class", "columns");
    const left = columns.append("div");
    if (details.build_count > 1) buildsPanel(columns, capture, details, program, goTo);
    callersPanel(columns, capture, details);
    durationsPanel(left, capture, kernel, details);
  } else {
    commandLine(parent, "The report has no room for this kernel's details. Try", `${capture.summary_command} --json`);
  }
  const options = details?.builds.find((build) => build.program === program)?.options;
  if (program !== undefined) new SourceView(parent, capture, {...subject, program, options}, goTo);
}

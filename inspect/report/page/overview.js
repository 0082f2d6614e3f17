"use strict";
// A capture's heading, figures and tables.

function describeRun({summary}) {
  const devices = new Set(summary.processes.flatMap((process) => process.devices.map((device) => device.name.trim())));
  const processes = summary.processes.length > 1 ? `${summary.processes.length} processes on ` : "";
  return processes + ([...devices].join(", ") || "no device");
}

function warnIfTrimmed(parent, capture, name) {
  if (capture.trimmed)
    paragraph(parent, `${name} is trimmed: its figures are of the launches that were kept.`, "warning");
}

function runHeading(view, capture) {
  const top = view.append("div");
  top.append("h1").text(capture.command || capture.name);
  paragraph(top, describeRun(capture), "faint");
  warnIfTrimmed(top, capture, "This capture");
}

// After the findings, which say more of a crash than that each process ended.
function runWarnings(view, {summary}) {
  if (summary.warnings.length > 0)
    view.append("div").selectAll("p").data(summary.warnings).join("p").attr("class", "warning").text(String);
}

// A capture does not keep what --sanitize found, and a page without findings looks clean.
function uncheckedNote(view, {verdicts, summary, quoted_name: name}) {
  if (verdicts?.has_checked_kernels || summary.snapshots + summary.chained === 0) return;
  commandLine(view.append("div").attr("id", "unchecked"),
    "Races and bad accesses are not in this report. To add them, give clinspect report the file from",
    `clreplay ${name} --sanitize --json > faults.json`);
}

function figureTiles(view, {summary, timeline}) {
  const devices = summary.processes.flatMap((process) => process.devices);
  const [busy, idle] = ["busy_ns", "idle_ns"].map((field) => d3.sum(devices, (device) => device[field]));
  const isShared = summary.processes.length > 1;
  const figures = [
    [asCount(summary.launches), "launches"],
    [asCount(summary.snapshots), "snapshots"],
    [asDuration(summary.wall_ns), isShared ? "wall time, summed" : "wall time"],
    [summary.launches > 0 ? asDeviceTime(summary.device_ns) : "–", "in kernels"],
    [asPercent(busy > 0 ? idle / (busy + idle) : null), "device idle"],
    [
      asBytes(d3.max(timeline.memory, ([, bytes]) => bytes) ?? 0),
      isShared ? "peak device memory, of all processes" : "peak device memory"
    ],
    [asDuration(summary.capture_ns), "capture overhead, not counted"],
  ];
  view.append("div")
    .attr("class", "figures")
    .selectAll("div")
    .data(figures)
    .join("div")
    .attr("class", "figure")
    .text(([, label]) => label)
    .append("b")
    .lower()
    .text(([value]) => value);
}

// What a table of the summary lacks, and where to get it.
const cutOf = (capture, list) =>
  ({total: capture.counts[list], command: `${capture.summary_command} --top ${capture.counts[list]}`});

function hotspots(view, capture) {
  const ifTimed = (field) => (kernel) => (kernel.timed > 0 ? kernel[field] : null);
  const addBar = (cell, share, kernel) => {
    cell.append("span")
      .attr("class", "share")
      .append("span")
      .style("width", `${100 * share}%`)
      .style("background", colourOf(kernel.display_name));
  };
  const addUntimed = (cell, total, {timed, launches}) => {
    if (timed > 0 && timed < launches)
      cell.append("div").attr("class", "faint").text(`${asCount(launches - timed)} not timed`);
  };
  return tableCard(view, "Hotspots",
    [
      kernelColumn("display_name"),
      column("launches", "launches", asCount),
      column("total", ifTimed("device_ns"), asDeviceTime, addUntimed),
      column("of kernel time", ifTimed("device_share"), asPercent, addBar),
      column("of wall time", ifTimed("wall_share"), asPercent),
      column("median", "median_ns", asDuration),
      column("min", "min_ns", asDuration),
      column("max", "max_ns", asDuration),
      column("queue wait", "queue_wait_ns", asDuration),
    ],
    capture.summary.kernels, {...cutOf(capture, "kernels"), hint: "click a heading to sort, a row for its details"});
}

// Returns the rows of the kernels' spread over them.
function processTables(view, capture) {
  const {processes, kernels} = capture.summary;
  const hasRanks = processes.some(({rank}) => rank !== null);
  if (processes.length < 2 && !hasRanks) return d3.select(null);
  tableCard(view, "Processes",
    [
      column("process", "process", String),
      ...(hasRanks ? [column("rank", "rank", orDash(String))] : []),
      column("host", "host"),
      column("end", "ending", null, (cell, ending) => cell.classed("bad", ending === "died")),
      column("launches", "launches", asCount),
      column("wall", "wall_ns", asDuration),
      column("device busy", (process) => d3.sum(process.devices, (device) => device.busy_ns) || null, asDuration),
      column("peak memory", "peak_memory_bytes", asBytes),
    ],
    processes);
  const ofSpread = (field) => (kernel) => (kernel.timed > 0 ? kernel.spread[field] : null);
  return tableCard(view, hasRanks ? "Kernels by rank" : "Kernels by process",
    [
      kernelColumn("display_name"),
      column("least", ofSpread("min_ns"), asDuration),
      column("mean", ofSpread("mean_ns"), asDuration),
      column("greatest", ofSpread("max_ns"), asDeviceTime),
      column("slowest", (kernel) => (kernel.timed > 0 ? slowestOf(kernel) : "–")),
      column("greatest / mean", ({spread}) => (spread.mean_ns > 0 ? spread.max_ns / spread.mean_ns : null),
        orDash(d3.format(".2f"))),
    ],
    kernels.filter((kernel) => kernel.spread),
    {...cutOf(capture, "kernels"), hint: "total time; one that never ran it counts as 0"});
}

function furtherTables(view, capture) {
  const {summary} = capture;
  const grid = view.append("div").attr("class", "columns");
  const indent = (cell, name, phase) => cell.style("padding-left", `${10 + 16 * phase.depth}px`);
  tableCard(grid, "Phases",
    [
      column("phase", "name", null, indent),
      column("calls", "calls", asCount),
      column("inclusive", "inclusive_ns", asDuration),
      column("exclusive", "exclusive_ns", asDuration),
      column("device time", (phase) => (phase.launches > 0 ? phase.device_ns : null), orDash(asDeviceTime)),
    ],
    summary.phases, {...cutOf(capture, "phases"), sort: sortTree});
  tableCard(grid, "Transfers",
    [
      column("kind", "kind"),
      column("count", "count", asCount),
      column("bytes", "bytes", asBytes),
      column("total", "device_ns", asDeviceTime),
      column("bandwidth", "bytes_per_second", orDash((rate) => `${asBytes(rate)}/s`)),
    ],
    summary.transfers);
  tableCard(grid, "Builds",
    [
      column("program", "id"),
      column("from", "kind"),
      column("status", "status", null, (cell, status) => cell.classed("bad", status !== "ok")),
      column("kernels", (program) => program.kernels.join(", ")),
      column("total", "build_ns", asDeviceTime),
    ],
    summary.programs, cutOf(capture, "programs"));
  tableCard(grid, "API calls",
    [
      column("function", "name"),
      column("calls", "calls", asCount),
      column("errors", "errors", asCount),
      column("total", "total_ns", asDuration),
    ],
    summary.api_calls, cutOf(capture, "api_calls"));
  tableCard(grid, "Failed calls",
    [
      column("call", "message"),
      column("calls", "calls", asCount),
      column("retried", "retried", asCount),
    ],
    summary.failed_calls, cutOf(capture, "failed_calls"));
  tableCard(grid, "Call paths",
    [
      column("kernel and its callers", (row) => callPathText(row.kernel, row.path)),
      column("launches", "launches", asCount),
      column("total", "device_ns", asDeviceTime),
    ],
    summary.call_paths, cutOf(capture, "call_paths"));
  tableCard(grid, "Never released",
    [
      column("kind", "kind"),
      column("count", "count", asCount),
      column("bytes", (row) => row.bytes || null, asBytes),
    ],
    summary.unreleased);
  tableCard(grid, "Missing or flagged snapshots",
    [
      column("launches", "launches", asCount),
      column("first", "first_launch", String),
      column("why", "reason"),
    ],
    summary.gaps);
}

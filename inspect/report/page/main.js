"use strict";
// A capture's own view, and the tabs.

function describeRun({ summary }) {
  const devices = new Set(summary.processes.flatMap((process) => process.devices.map((device) => device.name.trim())));
  const processes = summary.processes.length > 1 ? `${summary.processes.length} processes on ` : "";
  return processes + ([...devices].join(", ") || "no device");
}

function overview(view, capture) {
  const { summary } = capture;
  const top = view.append("div");
  top.append("h1").text(capture.command || capture.name);
  paragraph(top, describeRun(capture), "faint");
  for (const warning of summary.warnings) paragraph(top, warning, "warning");
  const devices = summary.processes.flatMap((process) => process.devices);
  const [busy, idle] = ["busy_ns", "idle_ns"].map((field) => d3.sum(devices, (device) => device[field]));
  const figures = [
    [asCount(summary.launches), "launches"],
    [asCount(summary.snapshots), "snapshots"],
    [asDuration(summary.wall_ns), summary.processes.length > 1 ? "wall time, summed" : "wall time"],
    [asDuration(summary.device_ns || null), "in kernels"],
    [asPercent(busy > 0 ? idle / (busy + idle) : null), "device idle"],
    [asBytes(d3.max(summary.processes, (process) => process.peak_memory_bytes)), "peak device memory"],
    [asDuration(summary.capture_ns), "capture (left out)"],
  ];
  view.append("div").attr("class", "figures").selectAll("div").data(figures).join("div").attr("class", "figure")
    .text(([, label]) => label).append("b").lower().text(([value]) => value);
}

function hotspots(view, capture) {
  const { kernels } = capture.summary;
  const addBar = (cell, share, kernel) => {
    cell.append("span").attr("class", "share").append("span")
      .style("width", `${100 * share}%`).style("background", colourOf(kernel.display_name));
  };
  const columns = [
    kernelColumn("display_name"),
    column("launches", "launches", asCount),
    column("total", (kernel) => (kernel.timed > 0 ? kernel.device_ns : null), asDuration),
    column("of kernel time", "device_share", asPercent, addBar),
    column("of wall", "wall_share", asPercent),
    column("median", "median_ns", asDuration),
    column("min", "min_ns", asDuration),
    column("max", "max_ns", asDuration),
    column("queue wait", "queue_wait_ns", asDuration),
  ];
  if (kernels.some((kernel) => kernel.spread)) {
    const imbalance = ({ spread }) => (spread.mean_ns > 0 ? spread.max_ns / spread.mean_ns : null);
    columns.push(column("slowest process / mean", imbalance, orDash(d3.format(".2f"))));
  }
  const cut = capture.kernel_count > kernels.length ? `the top ${kernels.length} of ${capture.kernel_count}; ` : "";
  const section = card(view, "Hotspots", `${cut}click a heading to sort, a row for its details`).attr("id", "hotspots");
  return table(section, columns, kernels).attr("class", "choice").attr("tabindex", 0);
}

function furtherTables(view, summary) {
  const grid = view.append("div").attr("class", "columns");
  const indent = (cell, name, phase) => cell.style("padding-left", `${10 + 16 * phase.depth}px`);
  tableCard(grid, "Phases", [
    column("phase", "name", null, indent), column("calls", "calls", asCount),
    column("inclusive", "inclusive_ns", asDuration), column("exclusive", "exclusive_ns", asDuration),
    column("device time", "device_ns", asDuration),
  ], summary.phases);
  tableCard(grid, "Transfers", [
    column("kind", "kind"), column("count", "count", asCount), column("bytes", "bytes", asBytes),
    column("total", "device_ns", asDuration),
    column("bandwidth", "bytes_per_second", orDash((rate) => `${asBytes(rate)}/s`)),
  ], summary.transfers);
  tableCard(grid, "Builds", [
    column("program", "id"), column("from", "kind"), column("status", "status"),
    column("kernels", (program) => program.kernels.join(", ")), column("total", "build_ns", asDuration),
  ], summary.programs);
  tableCard(grid, "API calls", [
    column("function", "name"), column("calls", "calls", asCount), column("errors", "errors", asCount),
    column("total", "total_ns", asDuration),
  ], summary.api_calls);
  tableCard(grid, "Call paths", [
    column("path", (row) => [...row.path, row.kernel].join(" › ")), column("launches", "launches", asCount),
    column("total", "device_ns", asDuration),
  ], summary.call_paths);
  tableCard(grid, "Never released", [
    column("kind", "kind"), column("count", "count", asCount), column("bytes", (row) => row.bytes || null, asBytes),
  ], summary.unreleased);
  tableCard(grid, "Missing or flagged snapshots", [
    column("launches", "launches", asCount), column("first", "first_launch", String), column("why", "reason"),
  ], summary.gaps);
}

function captureView(view, capture) {
  const { kernels } = capture.summary;
  overview(view, capture);
  const rows = hotspots(view, capture);
  timelineCard(view, capture.timeline, (name) => choose(kernels.findIndex((kernel) => kernel.display_name === name)));
  const panel = view.append("section").attr("id", "kernel").attr("hidden", "");
  furtherTables(view, capture.summary);

  function choose(index) {
    if (!kernels[index]) return;
    capture.chosen = index;
    rows.attr("aria-selected", (kernel) => kernel === kernels[index]);
    kernelPanel(panel.attr("hidden", null), capture, index);
  }
  rows.on("click keydown", (kernel) => {
    if (d3.event.type === "keydown" && d3.event.key !== "Enter") return;
    choose(kernels.indexOf(kernel));
    panel.node().scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
  choose(capture.chosen ?? 0);
}

function start(data) {
  const lastName = (capture) => capture.name.replace(/\/+$/, "").split("/").pop();
  const distinct = new Set(data.captures.map(lastName)).size === data.captures.length;
  const tabs = data.captures.map((capture, i) => {
    capture.label = distinct ? lastName(capture) : capture.name;
    for (const kernel of capture.summary.kernels) colourOf(kernel.display_name);
    return { title: (data.diff ? `${"AB"[i]}: ` : "") + capture.label, draw: (view) => captureView(view, capture) };
  });
  if (data.diff) tabs.unshift({ title: "Diff", draw: (view) => diffView(view, data) });
  if (data.captures.length > 2) tabs.unshift({ title: "Scaling", draw: (view) => scalingView(view, data) });

  const buttons = d3.select("#tabs").selectAll("button").data(tabs).join("button").text((tab) => tab.title);
  let current;
  function open(tab) {
    current = { tab, width: innerWidth };
    buttons.attr("aria-current", (other) => other === tab);
    tab.draw(d3.select("#view").text(""));
  }
  buttons.on("click", open);
  addEventListener("resize", () => current.width !== innerWidth && open(current.tab));
  document.title = `${data.captures.map((capture) => capture.label).join(", ")} · clcapture`;
  d3.select("#credits").text(`clinspect ${data.version}, with D3 (BSD 3-Clause)`);
  open(tabs[0]);
}

start(JSON.parse(document.getElementById("data").textContent));

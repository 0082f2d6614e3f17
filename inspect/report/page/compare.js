"use strict";
// The diff of two captures, and the scaling across several.

function divergenceCard(parent, divergence) {
  const { kernel, launch_a: a, launch_b: b, process } = divergence;
  const section = card(parent, `First divergence: ${kernel}`, `launch ${a} in A and ${b} in B, process ${process}`);
  paragraph(section.attr("id", "divergence"), divergence.explanation, "bad");
  for (const note of divergence.notes) paragraph(section, `Note: ${note}`, "warning");
  for (const difference of divergence.differences) {
    paragraph(section, difference.text, "mono");
    if (difference.heat_map) heatMap(section, difference.heat_map);
  }
}

function findingsCard(parent, title, findings) {
  if (!findings.length) return;
  const section = card(parent, title, "").attr("id", title.toLowerCase());
  for (const { text, command } of findings) {
    paragraph(section, text);
    if (command) paragraph(section, `This decides: ${command}`, "mono faint");
  }
}

function buildCard(parent, build) {
  const section = card(parent, `Build of ${build.kernels.join(", ")}`, `${build.program_a} in A, ${build.program_b} in B`);
  if (build.options_removed.length) paragraph(section, `options only in A: ${build.options_removed.join(" ")}`, "mono bad");
  if (build.options_added.length) paragraph(section, `options only in B: ${build.options_added.join(" ")}`, "mono good");
  for (const note of build.notes) paragraph(section, note);
  const styles = { "+": "added", "-": "removed", "@": "faint" };
  for (const file of build.files) {
    heading(section, "h3", file.name, file.note);
    if (!file.diff) continue;
    section.append("div").attr("class", "listing").append("pre").attr("class", "hunks")
      .selectAll("div").data(file.diff.trimEnd().split("\n")).join("div")
      .attr("class", (line) => styles[line[0]]).text((line) => line);
  }
}

function diffView(view, { diff, captures }) {
  const top = view.append("div");
  top.append("h1").attr("class", !diff.same ? "bad" : diff.undecided.length ? "warning" : "good").text(diff.verdict);
  captures.forEach((capture, i) => paragraph(top, `${"AB"[i]}: ${capture.name}, ${describeRun(capture)}`, "faint"));
  for (const gap of diff.not_compared) paragraph(top, gap.text, "warning");
  for (const note of diff.notes) paragraph(top, note, "faint");
  if (diff.kernels_removed.length) paragraph(top, `Kernels only in A: ${diff.kernels_removed.join(", ")}`, "bad");
  if (diff.kernels_added.length) paragraph(top, `Kernels only in B: ${diff.kernels_added.join(", ")}`, "bad");
  findingsCard(view, "Culprits", diff.culprits);
  if (diff.first_divergence) divergenceCard(view, diff.first_divergence);
  findingsCard(view, "Undecided", diff.undecided);
  if (diff.rules) {
    card(view, "Rules", "if such differences are harmless here, save this in a file and give it to --rules")
      .append("div").attr("class", "listing").append("pre").text(diff.rules);
  }

  const redIfAny = (cell, count) => cell.classed("bad", count > 0);
  tableCard(view, "Kernels", [
    kernelColumn("display_name"),
    column("pairs", "pairs", asCount),
    column("inputs differ", "inputs_differ", asCount, redIfAny),
    column("only outputs differ", "outputs_differ", asCount, redIfAny),
    column("median A", (row) => row.a?.median_ns, asDuration),
    column("median B", (row) => row.b?.median_ns, asDuration),
    column("change", (row) => (row.a?.median_ns && row.b ? row.b.median_ns / row.a.median_ns - 1 : null), orDash(d3.format("+.0%"))),
    column("time", "time"),
  ], diff.kernels);
  tableCard(view, "Changed work sizes and arguments", [
    column("kernel", "kernel"), column("what", "what"), column("pairs", "launches", asCount),
    column("first", "first_launch", String), column("in A", "a"), column("in B", "b"),
  ], diff.changes);
  for (const [side, runs] of [["A", diff.only_in_a], ["B", diff.only_in_b]]) {
    tableCard(view, `Launches only in ${side}`, [
      column("first kernel", "kernel"), column("process", "process", String), column("from", "first", String),
      column("to", "last", String), column("count", "launches", asCount),
    ], runs);
  }
  for (const build of diff.builds) buildCard(view, build);
}

function scalingView(view, { captures }) {
  view.append("h1").text(`Scaling across ${captures.length} captures`);
  const labels = captures.map((capture) => capture.label);
  const byName = captures.map(({ summary }) => new Map(summary.kernels.map((kernel) => [kernel.display_name, kernel])));
  const names = [...new Set(byName.flatMap((kernels) => [...kernels.keys()]))];
  const seriesOf = (field) => names.map((name) => ({ name, values: byName.map((kernels) => kernels.get(name)?.[field] ?? null) }));
  const growth = ({ values }) => (values[0] && values[values.length - 1] ? values[values.length - 1] / values[0] : null);
  for (const [title, field] of [["Total device time", "device_ns"], ["Median launch", "median_ns"]]) {
    const series = seriesOf(field);
    const section = card(view, title, series.length > 20 ? "the chart shows the first 20 kernels" : "");
    scalingChart(section, labels, series.slice(0, 20));
    table(section, [
      kernelColumn("name"),
      ...labels.map((label, i) => column(label, (row) => row.values[i], asDuration)),
      column("last / first", growth, orDash((ratio) => `${d3.format(".3~r")(ratio)}×`)),
    ], series);
  }
}

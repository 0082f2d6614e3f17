"use strict";
// The diff of two captures, and the scaling across several.

function openLaunch(capture, place, source) {
  address.go({...addressOf(place), ...sourceAddress(source), zoom: null, lanes: null, at: null}, capture.tab);
}

function pairButtons(parent, captures, {process, launch_a: a, launch_b: b}) {
  const line = parent.append("p");
  for (const [i, launch] of [a, b].entries())
    button(line, `Show launch ${launch} in ${"AB"[i]}`, () => openLaunch(captures[i], {process, launch}));
}

// Faults go ahead of a comparison, and mere advice after it.
function findingsOfEach(view, captures, areCertain) {
  for (const capture of captures.filter(({findings}) => findings[0]?.certain === areCertain))
    findingsCard(view, capture, `Findings in ${capture.title}`, (...where) => openLaunch(capture, ...where));
}

function divergenceCard(parent, captures, divergence) {
  const {kernel, launch_a: a, launch_b: b, process} = divergence;
  const section =
    card(parent, `First divergence: ${kernel}`, `launch ${a} in A and ${b} in B, ${processName(captures[0], process)}`);
  paragraph(section.attr("id", "divergence"), divergence.explanation, "bad");
  for (const note of divergence.notes) paragraph(section, `Note: ${note}`, "warning");
  pairButtons(section, captures, divergence);
  for (const {text, heat_map: map, index} of divergence.differences) {
    paragraph(section, text, "mono");
    if (map) heatMap(section, map, index);
    if (map === null) paragraph(section, "The report has no room for its heat map.", "faint left-out");
  }
}

function pairsCard(parent, id, title, captures, pairs, {total, command}) {
  if (pairs.length === 0) return;
  const section = card(parent, title).attr("id", id).attr("class", "findings");
  for (const pair of pairs) {
    const part = section.append("article");
    paragraph(part, pair.text);
    if (pair.command) commandLine(part, "To find out", pair.command);
    pairButtons(part, captures, pair);
  }
  leftOutNote(section, pairs.length, total, command);
}

function buildCard(parent, build) {
  const section =
    card(parent, `Build of ${build.kernels.join(", ")}`, `${build.program_a} in A, ${build.program_b} in B`);
  if (build.options_removed.length)
    paragraph(section, `options only in A: ${build.options_removed.join(" ")}`, "mono bad");
  if (build.options_added.length)
    paragraph(section, `options only in B: ${build.options_added.join(" ")}`, "mono good");
  for (const note of build.notes) paragraph(section, note);
  const styles = {"+": "added", "-": "removed", "@": "faint"};
  for (const file of build.files) {
    heading(section, "h3", file.name, file.note);
    if (!file.diff) continue;
    section.append("div")
      .attr("class", "listing")
      .append("pre")
      .attr("class", "hunks")
      .selectAll("div")
      .data(file.diff.trimEnd().split("\n"))
      .join("div")
      .attr("class", (line) => styles[line[0]])
      .text((line) => line);
  }
}

// The table, and the chosen kernel as it is in each capture.
function kernelPairs(view, captures, kernels, cut) {
  const redIfAny = (cell, count) => cell.classed("bad", count > 0);
  const hasNamesakes = new Set(kernels.map((row) => row.display_name)).size < kernels.length;
  const lines = tableCard(view, "Kernels",
    [
      kernelColumn("display_name"),
      ...(hasNamesakes ? [column("program", "program", null, inMono)] : []),
      column("pairs", "pairs", asCount),
      column("inputs differ", "inputs_differ", asCount, redIfAny),
      column("only outputs differ", "outputs_differ", asCount, redIfAny),
      column("median A", (row) => row.a?.median_ns, asDeviceTime),
      column("median B", (row) => row.b?.median_ns, asDeviceTime),
      column("change", (row) => (row.a?.median_ns && row.b ? row.b.median_ns / row.a.median_ns - 1 : null),
        orDash(d3.format("+.0%"))),
      column("time", "time"),
    ],
    kernels, {...cut, hint: "click a row for the kernel in A and in B"});
  const panel = view.append("section").attr("id", "kernel");
  function showChoice() {
    const [name, program] = [address.get("kernel"), address.get("program")];
    markChosen(lines, (row) => row.display_name === name && row.program === (program ?? row.program));
    panel.text("").attr("hidden", name === null ? "" : null);
    if (name === null) return;
    captures.forEach((capture, side) => {
      const part = panel.append("article");
      heading(part, "h2", `${name} in ${capture.title}`);
      const builds = capture.details.kernels[kernelIndex(capture, name)]?.builds ?? [];
      const idInB = REPORT.diff.builds.find((change) => change.program_a === program)?.program_b ?? program;
      const build = builds.find((each) => each.program === (side === 0 ? program : idInB)) ?? builds[0];
      if (build) button(part, `Show launch ${build.example.launch}`, () => openLaunch(capture, build.example));
      kernelPanel(part, capture, {kernel: name, program: build?.program, prefix: `${"ab"[side]}-`},
        (...where) => openLaunch(capture, ...where));
    });
  }
  makeChoosable(lines, (row) => {
    address.go(
      {kernel: row.display_name, program: row.program || null, ...sourceAddress({}, "a-"), ...sourceAddress({}, "b-")});
    showChoice();
    moveTo(panel.node());
  });
  showChoice();
}

function diffView(view, {diff, captures}) {
  const words = ["clinspect diff", ...captures.map((capture) => capture.quoted_name), REPORT.equality_flags];
  const command = words.join(" ").trimEnd();
  const cut = (list) => ({total: diff.counts[list], command: `${command} --top ${diff.counts[list]}`});
  const noteCut = (parent, list) => leftOutNote(parent, diff[list].length, cut(list).total, cut(list).command);
  const top = view.append("div");
  top.append("h1").attr("class", ["good", "bad", "bad", "warning"][diff.exit_status]).text(diff.verdict);
  for (const line of diff.trouble) paragraph(top, line, "bad");
  captures.forEach((capture, i) => paragraph(top, `${"AB"[i]}: ${capture.name}, ${describeRun(capture)}`, "faint"));
  for (const capture of captures) warnIfTrimmed(top, capture, capture.title);
  for (const gap of diff.not_compared) {
    paragraph(top, gap.text, "warning");
    if (gap.command) commandLine(top, "To find out", gap.command);
  }
  noteCut(top, "not_compared");
  for (const note of diff.notes) paragraph(top, note, "faint");
  if (diff.kernels_removed.length) paragraph(top, `Kernels only in A: ${diff.kernels_removed.join(", ")}`, "bad");
  if (diff.kernels_added.length) paragraph(top, `Kernels only in B: ${diff.kernels_added.join(", ")}`, "bad");
  pairsCard(view, "culprits", "Kernels that add error", captures, diff.culprits, cut("culprits"));
  findingsOfEach(view, captures, true);
  if (diff.first_divergence) divergenceCard(view, captures, diff.first_divergence);
  pairsCard(view, "undecided", "Undecided", captures, diff.undecided, cut("undecided"));
  if (diff.rules) {
    card(view, "Rules", "if such differences are harmless here, save this in a file and give it to --rules")
      .append("div")
      .attr("class", "listing")
      .append("pre")
      .text(diff.rules);
  }

  kernelPairs(view, captures, diff.kernels, cut("kernels"));
  tableCard(view, "Changed work sizes and arguments",
    [
      column("kernel", "kernel"),
      column("what", "what"),
      column("pairs", "launches", asCount),
      column("first", "first_launch", String),
      column("in A", "a"),
      column("in B", "b"),
    ],
    diff.changes, cut("changes"));
  for (const [side, list] of [["A", "only_in_a"], ["B", "only_in_b"]]) {
    tableCard(view, `Launches only in ${side}`,
      [
        column("first kernel", "kernel"),
        column("process", "process", String),
        column("from", "first", String),
        column("to", "last", String),
        column("count", "launches", asCount),
      ],
      diff[list], cut(list));
  }
  for (const build of diff.builds) buildCard(view, build);
  noteCut(view, "builds");
  findingsOfEach(view, captures, false);
}

// For each kernel, its `field` in each capture; null where it is not there.
function seriesOf(captures, field) {
  const byName = captures.map(({summary}) => new Map(summary.kernels.map((kernel) => [kernel.display_name, kernel])));
  const names = [...new Set(byName.flatMap((kernels) => [...kernels.keys()]))];
  return names.map(
    (name) => ({name, values: byName.map((kernels) => (kernels.has(name) ? kernels.get(name)[field] ?? 0 : null))}));
}

const growth = ({values}) => (values[0] && values.at(-1) ? values.at(-1) / values[0] : null);

// Those that grow most in a series of captures, and then by their largest share of any.
function kernelsByInterest(captures) {
  const largestFirst = (series, measure) => series.sort((a, b) => measure(b) - measure(a)).map(({name}) => name);
  const rise = ({values}) => growth({values: values.filter(Boolean)}) ?? 0;
  const growing = ["device_ns", "median_ns"].flatMap(
    (field) => largestFirst(seriesOf(captures, field), rise).slice(0, captures.length > 2 ? 2 : 0));
  return [...new Set([...growing, ...largestFirst(seriesOf(captures, "device_share"), ({values}) => d3.max(values))])];
}

function scalingView(view, {captures}) {
  const top = view.append("div");
  top.append("h1").text(`Scaling across ${captures.length} captures`);
  for (const capture of captures) warnIfTrimmed(top, capture, capture.title);
  for (const {label, counts, summary} of captures.filter((each) => each.counts.kernels > each.summary.kernels.length)) {
    paragraph(top,
      `Only the ${summary.kernels.length} most expensive of ${asCount(counts.kernels)} kernels of ${label} are here.`,
      "faint left-out");
  }
  findingsOfEach(view, captures, true);
  const labels = captures.map((capture) => capture.label);
  const ranks = new Map(kernelsByInterest(captures).map((name, rank) => [name, rank]));
  for (const [title, field] of [["Total device time", "device_ns"], ["Median launch", "median_ns"]]) {
    const series = seriesOf(captures, field).sort((a, b) => ranks.get(a.name) - ranks.get(b.name));
    const hint = series.length > OWN_COLOURS.length ? "those that grow most and cost most are in colour" : "";
    const section = card(view, title, hint).attr("class", "scaling-card");
    scalingChart(section, labels, series);
    table(section, field,
      [
        kernelColumn("name"),
        ...labels.map((label, i) => column(`${i + 1}: ${label}`, (row) => row.values[i], orDash(asDeviceTime))),
        column("last / first", growth, orDash((ratio) => `${withDigits(3)(ratio)}×`)),
      ],
      series);
  }
  findingsOfEach(view, captures, false);
}

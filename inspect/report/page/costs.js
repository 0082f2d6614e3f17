"use strict";
// What each line costs: the roofline, the costliest lines, and the margin of the source.

const COSTLIEST_LINES = 5;
const unlessZero = (field, format) => (line) => (line[field] > 0 ? format(line[field]) : "");
const COST_FIGURES = {
  runs: ({runs}) => (runs === null ? "" : asCount(runs)),
  operations: unlessZero("operations", asCount),
  global: unlessZero("global_bytes", asBytes),
  local: unlessZero("local_bytes", asBytes),
};

const profileTitle = ({kernel, version}) => (version === "captured" ? kernel : `${kernel}, ${version}`);

function profileOption({verdicts}, profile, withDevice) {
  const device = withDevice ? ` on ${verdicts.columns[profile.column].name.trim()}` : "";
  return `${profileTitle(profile)}, launch ${profile.launch.launch}${device}: ${asDuration(profile.time_ns)}`;
}

// The one that the address names, or else the first.
function chosenProfile({verdicts}, profiles) {
  return profiles.find((each) => each === verdicts.profiles[address.number("profile")]) ?? profiles[0];
}

// Also makes each column of the margin as wide as its figures.
function costHeadings(parent, lines) {
  const row = parent.append("div").attr("class", "line headings");
  row.append("span").attr("class", "amount heat").text("time");
  let margin = 0;
  for (const [title, format] of Object.entries(COST_FIGURES)) {
    const width = Math.max(title.length, d3.max(lines, (line) => format(line).length)) + 2;
    parent.style(`--${title}`, `${width}ch`);
    row.append("span").attr("class", "amount").style("width", `${width}ch`).text(title);
    margin += width;
  }
  parent.style("--figures", `${margin}ch`);
}

// A line without code has no `costs`. A narrow window has its figures beneath it.
function addCosts(row, costs, hottest) {
  const share = costs?.share ?? 0;
  const cell = () => row.insert("span", ".line-number");
  cell()
    .attr("class", "amount heat")
    .style("background", `rgba(240, 90, 30, ${share > 0 ? 0.8 * share / hottest : 0})`)
    .text(share >= 0.0005 ? asPercent(share) : "");
  const figures = Object.entries(COST_FIGURES).map(([title, format]) => [title, costs ? format(costs) : ""]);
  for (const [title, text] of figures) cell().attr("class", "amount").style("width", `var(--${title})`).text(text);
  if (!costs) return;
  addNote(row, figures.filter(([, text]) => text).map((each) => each.join(" ")).join("; "), "narrow faint");
  if (costs.text) addNote(row, costs.text, costs.has_advice ? "warning" : "faint");
}

function costliestLines(parent, capture, profile, goTo) {
  paragraph(parent, profile.conclusion);
  if (!profile.lines) return paragraph(parent, "The report has no room for its lines.", "faint left-out");
  const costliest = profile.lines.filter(({share}) => share > 0).sort((a, b) => b.share - a.share);
  const lines = table(parent, "lines",
    [
      column("time", "share", asPercent),
      column("where", ({place, line}) => (place ? lineTitle(capture, place) : `line ${line}`)),
      column("source", "source", null, inMono),
      column("remarks", "text", null, (cell, text, line) => cell.classed("warning", line.has_advice)),
    ],
    costliest.slice(0, COSTLIEST_LINES));
  makeChoosable(lines.filter(({place}) => place), ({place}) => {
    address.adjust({profile: capture.verdicts.profiles.indexOf(profile)});
    goTo(profile.launch, place);
  });
}

// A kernel that has no floating-point operations stands by its other ones.
function roofline(parent, profiles, choose) {
  const points = profiles.filter((each) => each.global_bytes > 0).map((profile) => {
    const work = Math.max(profile.flops || profile.operations, 1);
    return {profile, intensity: work / profile.global_bytes, rate: work / profile.time_ns};
  });
  if (points.length === 0) return;
  const peak = d3.max(profiles, (each) => each.peak_flops) / 1e9;
  const bandwidths = [...new Set(d3.extent(profiles, (each) => each.peak_bytes / 1e9))].filter((each) => each > 0);
  const [least, most] =
    d3.extent([...points.map(({intensity}) => intensity), ...bandwidths.map((each) => peak / each)]);
  const [slowest, fastest] =
    d3.extent([...points.map(({rate}) => rate), peak, ...bandwidths.map((each) => each * least / 3)]);
  const x = d3.scaleLog().domain([least / 3, most * 3]);
  const y = d3.scaleLog().domain([slowest / 2, fastest * 2]);
  heading(parent, "h3", "Roofline", "a dot far below the line has much to gain");
  const plot = chart(parent, 280, x, y, d3.axisBottom(x).ticks(4, asNumber),
    d3.axisLeft(y).ticks(4,
      asNumber)).attr("class", "roofline");
  yAxisTitle(plot, 280, "billion operations a second");
  for (const bandwidth of bandwidths) {
    const corners = [least / 3, peak / bandwidth, most * 3].map((at) => [x(at), y(Math.min(peak, at * bandwidth))]);
    plot.append("path")
      .attr("d", d3.line()(corners))
      .attr("fill", "none")
      .attr("stroke", "var(--faint)")
      .attr("stroke-width", 2);
  }
  plot.selectAll("circle")
    .data(points)
    .join("circle")
    .attr("cx", ({intensity}) => x(intensity))
    .attr("cy", ({rate}) => y(rate))
    .attr("r", 6)
    .attr("stroke-width", 2)
    .attr("stroke", ({profile}) => colourOf(profile.kernel))
    .attr("fill", ({profile}) => (profile.version === "original" ? "transparent" : colourOf(profile.kernel)))
    .on("click", ({profile}) => choose(profile))
    .call(withTooltip,
      ({profile, intensity, rate}) => `${profileTitle(profile)}\n${asNumber(rate)} billion ` +
        `${profile.flops ? "floating-point" : "integer"} operations a second, ${asNumber(intensity)} for each byte`);
  paragraph(parent, "operations per byte of global memory loaded or stored", "faint x-title");
  legend(parent, kernelColours([...new Set(points.map(({profile}) => profile.kernel))]));
  const rates = bandwidths.map((each) => `${asBytes(each * 1e9)}/s`).join(" or ");
  const hollow =
    points.some(({profile}) => profile.version === "original") ? " A hollow dot is an edit's original." : "";
  paragraph(parent,
    `The line is the device's peak: ${asNumber(peak)} GFLOP/s and ${rates}. ` +
      `A kernel whose data is in a cache may exceed it.${hollow}`,
    "faint");
}

// `goTo` is given a launch's place, and a line's.
function costsCard(parent, capture, goTo) {
  const {verdicts} = capture;
  for (const [index, device] of (verdicts?.columns ?? []).entries()) {
    const profiles = verdicts.profiles.filter((each) => each.column === index);
    if (profiles.length === 0) continue;
    const hint = `on ${deviceTitle(device)}; shares of the time are estimates; click a line for the whole source`;
    const section = card(parent, "Lines", hint).attr("class", "costs");
    const show = (profile) => {
      select.property("selectedIndex", profiles.indexOf(profile));
      costliestLines(holder.text(""), capture, profile, goTo);
    };
    const choose = (profile) => {
      address.adjust({profile: verdicts.profiles.indexOf(profile)});
      show(profile);
    };
    roofline(section, profiles, choose);
    const select = menu(section.append("p"), "kernel", profiles.map((each) => profileOption(capture, each)), 0,
      (chosen) => choose(profiles[chosen]));
    const holder = section.append("div");
    paragraph(section, profiles[0].width, "faint");
    show(chosenProfile(capture, profiles));
  }
}

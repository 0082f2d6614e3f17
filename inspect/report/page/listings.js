"use strict";
// Source with values or costs beside it, and the roofline.

// `addMargin` puts cells ahead of each row's number. Returns the rows.
function annotatedListing(parent, lines, addMargin = () => {}) {
  const frame = parent.append("div").attr("class", "listing annotated").attr("tabindex", 0);
  const rows = frame.append("table").append("tbody").selectAll("tr").data(lines).join("tr");
  addMargin(rows);
  rows.append("td").attr("class", "amount faint").attr("title", ({file}) => file).text(({line}) => line || "");
  rows.append("td").attr("class", "code").attr("title", ({source}) => source).each(function({source, depth = 0}) {
    colourSource(d3.select(this), "  ".repeat(depth) + source.trimEnd());
  });
  rows.append("td").attr("class", (line) => (line.has_advice ? "remark warning" : "remark")).text(({text}) => text);
  return rows;
}

// The lines that a work-item ran, in their order.
function followedPanels(parent, {verdicts}, {process, number}) {
  for (const each of verdicts?.followed ?? []) {
    if (each.process !== process || each.launch !== number) continue;
    heading(parent, "h3", `Work-item ${each.work_item}`, `on ${deviceTitle(verdicts.columns[each.column])}`);
    if (each.lines)
      annotatedListing(parent.append("div").attr("class", "followed"), each.lines);
    else
      paragraph(parent, "The report has no room for its values.", "faint left-out");
  }
}

const profileTitle = ({kernel, version}) => (version === "captured" ? kernel : `${kernel}, ${version}`);

function costListing(parent, profile) {
  paragraph(parent, profile.conclusion);
  if (!profile.lines) return paragraph(parent, "The report has no room for its lines.", "faint left-out");
  const hottest = d3.max(profile.lines, ({share}) => share);
  const unlessZero = (field, format) => (line) => (line[field] > 0 ? format(line[field]) : "");
  const figures = {
    runs: ({runs}) => (runs === null ? "" : asCount(runs)),
    operations: unlessZero("operations", asCount),
    global: unlessZero("global_bytes", asBytes),
    local: unlessZero("local_bytes", asBytes),
  };
  const rows = annotatedListing(parent, profile.lines, (all) => {
    all.append("td")
      .attr("class", "amount heat")
      .style("background", ({share}) => `rgba(240, 90, 30, ${share > 0 ? 0.8 * share / hottest : 0})`)
      .text(({share}) => (share >= 0.0005 ? asPercent(share) : ""));
    for (const format of Object.values(figures)) all.append("td").attr("class", "amount").text(format);
  });
  const head = parent.select("table").insert("thead", "tbody").append("tr");
  head.selectAll("th").data(["time", ...Object.keys(figures), "line", "", ""]).join("th").text(String);
  const row = rows.filter(({share}) => share === hottest).node();
  const frame = parent.select(".listing").node();
  if (row) frame.scrollTop = row.offsetTop - frame.clientHeight / 2;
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
  const plot =
    chart(parent, 280, x, y, d3.axisBottom(x).ticks(4, "~g"), d3.axisLeft(y).ticks(4, "~g")).attr("class", "roofline");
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
  paragraph(parent,
    "Billions of operations a second, over operations for each byte of global memory that the source loads or stores. " +
      `The roofs are ${asNumber(peak)} GFLOP/s, and ${
        bandwidths.map((each) => `${asBytes(each * 1e9)}/s`).join(" or ")} ` +
      "for as much data as these kernels have. One that finds its data in a cache may stand above them.",
    "faint");
}

function costsCard(parent, {verdicts}) {
  for (const [index, device] of (verdicts?.columns ?? []).entries()) {
    const profiles = verdicts.profiles.filter((each) => each.column === index);
    if (profiles.length === 0) continue;
    const section =
      card(parent, "Lines", `on ${deviceTitle(device)}; shares of the time are estimates`).attr("class", "costs");
    const choose = (profile) => {
      menu.property("selectedIndex", profiles.indexOf(profile));
      costListing(holder.text(""), profile);
    };
    roofline(section, profiles, choose);
    const menu = section.append("p").append("select").attr("aria-label", "kernel");
    menu.selectAll("option").data(profiles).join("option").text(
      (each) => `${profileTitle(each)}: ${asDuration(each.time_ns)}`);
    menu.on("change", () => choose(profiles[menu.property("selectedIndex")]));
    const holder = section.append("div");
    paragraph(section, profiles[0].width, "faint");
    choose(profiles[0]);
  }
}

"use strict";
// Histograms and scaling lines.

const CHART_MARGIN = {
  top: 8,
  right: 30,
  bottom: 24,
  left: 70
};

// A frame with two axes. Gives the scales their ranges, and returns the group to draw in.
function chart(parent, height, x, y, xAxis, yAxis) {
  const width = parent.append("div").node().clientWidth;
  const longest = d3.max(yAxis.tickValues() ?? [], (value) => yAxis.tickFormat()(value).length) ?? 0;
  const margin = {...CHART_MARGIN, left: Math.max(CHART_MARGIN.left, 7 * longest + 8)};
  x.range([margin.left, width - margin.right]);
  y.range([height - margin.bottom, margin.top]);
  const svg = parent.append("svg").attr("width", width).attr("height", height);
  svg.append("g").attr("class", "axis").attr("transform", `translate(0,${height - margin.bottom})`).call(xAxis);
  svg.append("g")
    .attr("class", "axis")
    .attr("transform", `translate(${margin.left},0)`)
    .call(yAxis.tickSize(margin.left + margin.right - width));
  return svg.append("g");
}

// A few round durations along a logarithmic scale.
function durationAxis(axis) {
  const [low, high] = axis.scale().domain();
  const isLabelled = axis.scale().tickFormat(4, "e");
  const ticks = high / low < 10 ? d3.ticks(low, high, 5) : axis.scale().ticks(6).filter(isLabelled);
  return axis.tickValues(ticks).tickFormat(asDuration);
}

function yAxisTitle(plot, height, text) {
  plot.append("text")
    .attr("class", "axis-title")
    .attr("transform", `translate(10,${height / 2 - 10}) rotate(-90)`)
    .attr("text-anchor", "middle")
    .text(text);
}

function histogram(parent, {low, high, counts}, colour) {
  const edges = d3.range(counts.length + 1).map((i) => low * (high / low) ** (i / counts.length));
  const x = d3.scaleLog().domain([low, high]);
  const y = d3.scaleSqrt().domain([0, d3.max(counts)]);
  chart(parent, 150, x, y, durationAxis(d3.axisBottom(x)),
    d3.axisLeft(y).tickValues(y.ticks(3).filter(Number.isInteger)).tickFormat(asCount))
    .attr("class", "histogram")
    .selectAll("rect")
    .data(d3.range(counts.length).filter((i) => counts[i] > 0))
    .join("rect")
    .attr("x", (i) => x(edges[i]))
    .attr("width", (i) => Math.max(x(edges[i + 1]) - x(edges[i]) - 1, 1))
    .attr("y", (i) => Math.min(y(counts[i]), y(0) - 2))
    .attr("height", (i) => Math.max(y(0) - y(counts[i]), 2))
    .attr("fill", colour)
    .call(withTooltip, (i) => `${asCount(counts[i])} from ${asDuration(edges[i])} to ${asDuration(edges[i + 1])}`);
}

// Labels of at most `room` letters. Names that do not fit lose what they all begin with, and then their middle.
function fittedLabels(labels, room) {
  if (labels.every((label) => label.length <= room)) return labels;
  let common = 0;
  while (labels.every((label) => common + 1 < label.length && label[common] === labels[0][common])) ++common;
  return labels.map((label, i) => {
    const rest = common > 0 ? `…${label.slice(common)}` : label;
    const half = Math.floor((room - `${i + 1}: …`.length) / 2);
    if (half < 2) return `${i + 1}`;
    return `${i + 1}: ${rest.length <= 2 * half + 1 ? rest : `${rest.slice(0, half)}…${rest.slice(-half)}`}`;
  });
}

// A line for each series: {name, values}, with a value or null for each label.
function scalingChart(parent, labels, series) {
  const [low, high] = d3.extent(series.flatMap((line) => line.values).filter((value) => value > 0));
  if (low === undefined) return;
  const x = d3.scalePoint().domain(d3.range(labels.length)).padding(0.5);
  const y = d3.scaleLog().domain([low / 1.3, high * 1.3]);
  const room = (parent.append("div").node().clientWidth - CHART_MARGIN.left - CHART_MARGIN.right) / labels.length;
  const ticks = fittedLabels(labels, Math.floor(room / 8));
  const plot = chart(parent, 300, x, y, d3.axisBottom(x).tickFormat((i) => ticks[i]), durationAxis(d3.axisLeft(y)));
  yAxisTitle(plot, 300, "time, on a logarithmic scale");
  const path = d3.line().defined((value) => value > 0).x((value, i) => x(i)).y(y);
  for (const {name, values} of [...series].sort((a, b) => hasOwnColour(a.name) - hasOwnColour(b.name))) {
    plot.append("path")
      .attr("class", "scaling")
      .attr("d", path(values))
      .attr("fill", "none")
      .attr("stroke", colourOf(name))
      .attr("stroke-width", hasOwnColour(name) ? 2.5 : 1)
      .call(withTooltip, () => name);
    plot.append("g")
      .selectAll("circle")
      .data(d3.range(values.length).filter((i) => values[i] > 0))
      .join("circle")
      .attr("cx", x)
      .attr("cy", (i) => y(values[i]))
      .attr("r", hasOwnColour(name) ? 4 : 2)
      .attr("fill", colourOf(name))
      .call(withTooltip, (i) => `${name}\n${labels[i]}: ${asDuration(values[i])}`);
  }
  legend(parent, kernelColours(series.map(({name}) => name)));
}

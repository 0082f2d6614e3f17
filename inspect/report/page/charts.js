"use strict";
// Histograms, scaling lines, heat maps and pictures.

// A frame with two axes. Gives the scales their ranges, and returns the group to draw in.
function chart(parent, height, x, y, xAxis, yAxis) {
  const width = parent.append("div").node().clientWidth;
  const margin = { top: 8, right: 30, bottom: 24, left: 62 };
  x.range([margin.left, width - margin.right]);
  y.range([height - margin.bottom, margin.top]);
  const svg = parent.append("svg").attr("width", width).attr("height", height);
  svg.append("g").attr("class", "axis").attr("transform", `translate(0,${height - margin.bottom})`).call(xAxis);
  svg.append("g").attr("class", "axis").attr("transform", `translate(${margin.left},0)`)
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

function histogram(parent, { low, high, counts }, colour) {
  const edges = d3.range(counts.length + 1).map((i) => low * (high / low) ** (i / counts.length));
  const x = d3.scaleLog().domain([low, high]);
  const y = d3.scaleSqrt().domain([0, d3.max(counts)]);
  chart(parent, 150, x, y,
        durationAxis(d3.axisBottom(x)),
        d3.axisLeft(y).tickValues(y.ticks(3).filter(Number.isInteger)).tickFormat(asCount))
    .attr("class", "histogram")
    .selectAll("rect").data(d3.range(counts.length).filter((i) => counts[i] > 0)).join("rect")
    .attr("x", (i) => x(edges[i]))
    .attr("width", (i) => Math.max(x(edges[i + 1]) - x(edges[i]) - 1, 1))
    .attr("y", (i) => Math.min(y(counts[i]), y(0) - 2))
    .attr("height", (i) => Math.max(y(0) - y(counts[i]), 2))
    .attr("fill", colour)
    .call(withTooltip, (i) => `${asCount(counts[i])} from ${asDuration(edges[i])} to ${asDuration(edges[i + 1])}`);
}

// A line for each series: {name, values}, with a value or null for each label.
function scalingChart(parent, labels, series) {
  const [low, high] = d3.extent(series.flatMap((line) => line.values).filter((value) => value > 0));
  if (low === undefined) return;
  const x = d3.scalePoint().domain(d3.range(labels.length)).padding(0.3);
  const y = d3.scaleLog().domain([low / 1.3, high * 1.3]);
  const plot = chart(parent, 300, x, y, d3.axisBottom(x).tickFormat((i) => labels[i]),
                     durationAxis(d3.axisLeft(y)));
  const path = d3.line().defined((value) => value > 0).x((value, i) => x(i)).y(y);
  for (const { name, values } of series) {
    plot.append("path").attr("class", "scaling").attr("d", path(values))
      .attr("fill", "none").attr("stroke", colourOf(name)).attr("stroke-width", 2);
    plot.append("g").selectAll("circle").data(d3.range(values.length).filter((i) => values[i] > 0)).join("circle")
      .attr("cx", x).attr("cy", (i) => y(values[i])).attr("r", 4).attr("fill", colourOf(name))
      .call(withTooltip, (i) => `${name}\n${labels[i]}: ${asDuration(values[i])}`);
  }
}

// A canvas with one pixel for each colour that `colourAt(index)` gives.
function raster(parent, width, height, shownWidth, caption, colourAt) {
  const figure = parent.append("figure");
  const canvas = figure.append("canvas").attr("width", width).attr("height", height)
    .style("width", `${shownWidth}px`)
    .style("height", `${Math.min(Math.max((shownWidth * height) / width, 24), 400)}px`);
  figure.append("figcaption").text(caption);
  const image = new ImageData(width, height);
  for (let i = 0; i < width * height; ++i) {
    const { r, g, b } = colourAt(i);
    image.data.set([r, g, b, 255], 4 * i);
  }
  canvas.node().getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function picture(parent, { width, height, channels }, digits, caption) {
  const level = (pixel, channel) => parseInt(digits.substr(2 * (pixel * channels + channel), 2), 16);
  const grey = channels === 1;
  raster(parent, width, height, 240, caption, (i) => ({
    r: level(i, 0),
    g: level(i, grey ? 0 : 1),
    b: channels === 2 ? 0 : level(i, grey ? 0 : 2),
  })).attr("class", "picture");
}

function heatMap(parent, map) {
  const rows = map.differing.length / map.columns;
  const cellSize = map.cell_width * map.cell_height;
  const equal = d3.rgb(themeColour("stripe"));
  const caption = `Rows of ${asCount(map.row_length)} elements, ${map.cell_width} × ${map.cell_height} to a cell. ` +
                  "The darker the red, the more of a cell differs.";
  const canvas = raster(parent, map.columns, rows, 512, caption, (i) =>
    map.differing[i] > 0 ? d3.rgb(d3.interpolateYlOrRd(0.45 + (0.5 * map.differing[i]) / cellSize)) : equal);
  canvas.attr("class", "heat-map").call(withTooltip, () => {
    const [x, y] = d3.mouse(canvas.node());
    const place = (at, extent, cells) => Math.max(0, Math.min(Math.floor((at / extent) * cells), cells - 1));
    const cellColumn = place(x, canvas.node().offsetWidth, map.columns);
    const cellRow = place(y, canvas.node().offsetHeight, rows);
    const index = cellRow * map.cell_height * map.row_length + cellColumn * map.cell_width;
    return `from [${index}]: ${asCount(map.differing[cellRow * map.columns + cellColumn])} differ`;
  });
}

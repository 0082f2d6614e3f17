"use strict";
// Pictures of images, and heat maps of differences.

const MOST_RINGS = 20;

// A canvas with one pixel for each colour that `colourAt(index)` gives.
function raster(parent, width, height, colourAt) {
  const canvas = parent.append("canvas").attr("width", width).attr("height", height);
  const image = new ImageData(width, height);
  for (let i = 0; i < width * height; ++i) {
    const {r, g, b, opacity = 1} = colourAt(i);
    image.data.set([r, g, b, 255 * opacity], 4 * i);
  }
  canvas.node().getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function picture(parent, {width, height, channels}, digits, caption) {
  const level = (pixel, channel) => parseInt(digits.substr(2 * (pixel * channels + channel), 2), 16);
  const grey = channels === 1;
  const figure = parent.append("figure");
  const zoom = 240 / Math.max(width, height);
  const colourAt = (i) => {
    const levels = [level(i, 0), level(i, grey ? 0 : 1), channels === 2 ? 0 : level(i, grey ? 0 : 2)];
    return levels.some(Number.isNaN) ? d3.rgb("magenta") : d3.rgb(...levels);
  };
  raster(figure, width, height, colourAt)
    .attr("class", "picture")
    .style("width", `${Math.max(zoom * width, 2)}px`)
    .style("height", `${height === 1 ? 16 : Math.max(zoom * height, 2)}px`);
  // A dot alone is easy to miss.
  const nonfinite = d3.range(width * height).filter((i) => digits.substr(2 * i * channels, 2 * channels).includes("-"));
  figure.style("position", "relative")
    .selectAll(".nan-ring")
    .data(nonfinite.length <= MOST_RINGS && zoom < 6 ? nonfinite : [])
    .join("span")
    .attr("class", "nan-ring")
    .style("left", (i) => `${zoom * (i % width + 0.5)}px`)
    .style("top", (i) => `${height === 1 ? 8 : zoom * (Math.floor(i / width) + 0.5)}px`);
  figure.append("figcaption").text(caption);
}

function scaleText({levels, low, high, clipped, logarithmic}) {
  if (!/\w/.test(levels)) return "no value is finite.";
  const scale = logarithmic ? ", on a logarithmic scale" : "";
  const format = formatBetween(low, high, 4);
  return `black is ${format(low)}, white ${format(high)}${scale}${clipped ? ", and some values lie beyond" : ""}.`;
}

function picturePair(parent, pictures) {
  const row = parent.append("div").attr("class", "pictures");
  const {before, after, step, slices} = pictures;
  for (const when of ["before", "after"])
    if (pictures[when]) picture(row, pictures, pictures[when].levels, when);
  const sentences = [
    slices > 1 && `The first of ${asCount(slices)} slices.`,
    step > 1 && `A dot is the mean of up to ${step} pixels each way.`,
    !after || scaleText(before) === scaleText(after) ? asSentence(scaleText(before))
                                                     : `Before, ${scaleText(before)} After, ${scaleText(after)}`,
    `${before.levels}${after?.levels}`.includes("-") &&
      `Magenta has a NaN or an infinity, in any channel${slices > 1 ? " or slice" : ""}.`,
  ];
  paragraph(parent, sentences.filter(Boolean).join(" "), "faint scale");
}

// The verdicts on a map's cells, each with the elements that it covers.
function cellsOf(map) {
  const {close, undecided, mismatching} = map;
  return close.map((count, i) => {
    const [x, y] = [(i % map.columns) * map.cell_width, Math.floor(i / map.columns) * map.cell_height];
    const width = Math.min(map.cell_width, map.row_length - x);
    const inRow = (row) => Math.max(Math.min(map.elements - row * map.row_length - x, width), 0);
    const size = d3.sum(d3.range(y, y + map.cell_height), inRow);
    return {x, y, width, size, close: count, undecided: undecided[i], mismatching: mismatching[i]};
  });
}

const rangeText = (from, to) => (to > from ? `${from}–${to}` : from);

// Of an image: its rows are those of all its slices, one after another.
function pixelsText({image_height: height, row_length: length, elements}, [left, right], [top, bottom]) {
  const [first, last] = [top, bottom].map((row) => Math.floor(row / height));
  const y = first === last ? `, y ${rangeText(top % height, bottom % height)}` : "";
  return `x ${rangeText(left, right)}${y}${elements > height * length ? `, slice ${rangeText(first, last)}` : ""}`;
}

function describeCell(map, {x, y, width, size, close, undecided, mismatching}) {
  if (size === 0) return null;
  const lastRow = Math.min(y + map.cell_height, Math.ceil(map.elements / map.row_length)) - 1;
  const first = y * map.row_length + x;
  const others = lastRow > y ? `, and the same in ${countOf(lastRow - y, "further row")}` : "";
  const place = map.image_height ? pixelsText(map, [x, x + width - 1], [y, lastRow])
                                 : `[${rangeText(first, Math.min(first + width, map.elements) - 1)}]${others}`;
  const counts = [
    [mismatching, "beyond tolerance"], [undecided, "undecided"], [close, "within tolerance"],
    [size - mismatching - undecided - close, "equal"]
  ];
  const parts = counts.filter(([count]) => count > 0).map(([count, verdict]) => `${asCount(count)} ${verdict}`);
  return `${place}\n${parts.join(", ")}`;
}

// `first` is the index of the first element beyond tolerance, which gets a ring.
function heatMap(parent, map, first) {
  const cells = cellsOf(map);
  const rows = cells.length / map.columns;
  const [few, all, undecided, close, equal] =
    ["heat-few", "heat-all", "heat-undecided", "heat-close", "stripe"].map(themeColour);
  const heat = d3.interpolateRgb(few, all);
  const colourAt = (i) => {
    const cell = cells[i];
    if (cell.size === 0) return d3.rgb(0, 0, 0, 0);
    if (cell.mismatching) return d3.rgb(heat(cell.mismatching / cell.size));
    if (cell.undecided) return d3.rgb(undecided);
    return d3.rgb(cell.close ? close : equal);
  };
  const margin = {top: 24, left: Math.max(56, 7 * `${map.elements}`.length + 26), right: 24, bottom: 10};
  const width = Math.min(512, parent.append("div").node().clientWidth - margin.left - margin.right);
  const height = Math.min(Math.max((width * rows * map.cell_height) / (map.columns * map.cell_width), 48), 512);
  const figure = parent.append("figure").attr("class", "heat");
  const svg = figure.append("svg")
                .attr("width", width + margin.left + margin.right)
                .attr("height", height + margin.top + margin.bottom)
                .append("g")
                .attr("transform", `translate(${margin.left},${margin.top})`);
  const canvas = raster(figure, map.columns, rows, colourAt)
                   .lower()
                   .attr("class", "heat-map")
                   .style("left", `${margin.left}px`)
                   .style("top", `${margin.top}px`)
                   .style("width", `${width}px`)
                   .style("height", `${height}px`);

  // A coordinate stands at the middle of its element.
  const x = d3.scaleLinear().domain([-0.5, map.columns * map.cell_width - 0.5]).range([0, width]);
  const y = d3.scaleLinear().domain([-0.5, rows * map.cell_height - 0.5]).range([0, height]);
  // A buffer does not tell how wide its picture is, so its axes give indices.
  const hasSlices = map.elements > map.image_height * map.row_length;
  const rowLabel = (row) => (hasSlices ? `${Math.floor(row / map.image_height)}: ${row % map.image_height}` : row);
  const [across, down] = map.image_height ? [String, rowLabel] : [(i) => `+${i}`, (row) => `[${row * map.row_length}]`];
  for (const [axis, name, count, format] of [
         [d3.axisTop(x), "x", width / 80, across], [d3.axisLeft(y), "y", height / 40, down]]) {
    svg.append("g")
      .attr("class", `axis ${name}-axis`)
      .call(axis.tickValues(axis.scale().ticks(count).filter(Number.isInteger)).tickFormat(format).tickSizeOuter(0));
  }
  if (map.image_height) {
    svg.append("text").attr("x", width + 14).attr("y", -8).text("x");
    svg.append("text").attr("x", -margin.left).attr("y", -8).text(hasSlices ? "slice: y" : "y");
  }
  const [firstX, firstY] = [first % map.row_length, Math.floor(first / map.row_length)];
  svg.append("circle").attr("class", "ring").attr("cx", x(firstX)).attr("cy", y(firstY)).attr("r", 9);
  canvas.call(withTooltip, () => {
    const [left, top] = tooltip.pointerIn(canvas.node());
    const place = (share, count) => Math.max(0, Math.min(Math.floor(share * count), count - 1));
    return describeCell(map, cells[place(top / height, rows) * map.columns + place(left / width, map.columns)]);
  });
  const hasOneEach = map.cell_width * map.cell_height === 1;
  legend(figure, [
    ...(hasOneEach ? [[all, "beyond tolerance"]] : [[all, "all of a cell beyond tolerance"], [few, "some"]]),
    [undecided, "may be rounding"], [close, "within tolerance"], [equal, "equal"]
  ]);
  const layout = map.image_height ? "" : `The buffer is drawn in rows of ${asCount(map.row_length)} elements. `;
  const ringed = map.image_height ? pixelsText(map, [firstX, firstX], [firstY, firstY]) : `[${first}]`;
  figure.append("figcaption")
    .text(`${layout}A cell is ${map.cell_width} × ${map.cell_height}. The ring is at the first beyond tolerance: ${
      ringed}.`);
}

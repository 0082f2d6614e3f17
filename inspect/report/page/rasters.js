"use strict";
// Pictures of images, and heat maps of differences.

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
    .style("width", `${zoom * width}px`)
    .style("height", `${zoom * height}px`);
  figure.append("figcaption").text(caption);
}

function picturePair(parent, pictures) {
  const row = parent.append("div").attr("class", "pictures");
  for (const when of ["before", "after"])
    if (pictures[when]) picture(row, pictures, pictures[when], when);
  const sampling = pictures.step > 1 ? `One pixel in ${pictures.step} each way. ` : "";
  const nonfinite = `${pictures.before}${pictures.after}`.includes("-") ? " Magenta is NaN or infinite." : "";
  const scale = `Black is ${asNumber(pictures.low)}, white ${asNumber(pictures.high)}.`;
  paragraph(parent, sampling + scale + nonfinite, "faint scale");
}

// The judge's verdicts on a map's cells, each with the elements that it covers.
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

function describeCell(map, {x, y, width, size, close, undecided, mismatching}) {
  if (size === 0) return null;
  const lastRow = Math.min(y + map.cell_height, Math.ceil(map.elements / map.row_length)) - 1;
  const range = (from, to) => (to > from ? `${from}–${to}` : from);
  const place =
    `x ${range(x, x + width - 1)}, y ${range(y, lastRow)}, ${size > 1 ? "from " : ""}[${y * map.row_length + x}]`;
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
  const margin = {top: 24, left: 56, right: 24, bottom: 10};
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
  for (const [axis, name, count] of [[d3.axisTop(x), "x", width / 80], [d3.axisLeft(y), "y", height / 40]]) {
    svg.append("g")
      .attr("class", `axis ${name}-axis`)
      .call(axis.tickValues(axis.scale().ticks(count).filter(Number.isInteger))
              .tickFormat(d3.format("d"))
              .tickSizeOuter(0));
  }
  svg.append("text").attr("x", width + 10).attr("y", -8).text("x");
  svg.append("text").attr("x", -margin.left + 2).attr("y", height / 2).text("y");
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
  figure.append("figcaption")
    .text(`Rows of ${asCount(map.row_length)} elements, ${map.cell_width} × ${map.cell_height} to a cell. ` +
      `The ring is at the first beyond tolerance: x ${firstX}, y ${firstY}.`);
}

"use strict";
// Plots of an array's values.

const [LOWEST_LEVEL, HIGHEST_LEVEL] = [..."#~"].map((letter) => letter.charCodeAt(0));

// The least and greatest number of each stretch of a plot, as shares of its range; NaN where it has no finite one.
function stretchesOf({levels, stretch, elements}) {
  const share = (at) => (levels.charCodeAt(at) - LOWEST_LEVEL) / (HIGHEST_LEVEL - LOWEST_LEVEL);
  return d3.range(levels.length / 2).map((i) => {
    const [least, greatest] = share(2 * i) <= share(2 * i + 1) ? [share(2 * i), share(2 * i + 1)] : [NaN, NaN];
    return {from: i * stretch, to: Math.min((i + 1) * stretch, elements), least, greatest};
  });
}

// Each is a double, and what that lacks of a 64-bit integer.
const endsOf = (plot) => [[plot.low, plot.low_rest], [plot.high, plot.high_rest]];
// Half of it, since the whole may overflow.
const halfDistance = ([from, fromRest], [to, toRest]) => to / 2 - from / 2 + (toRest - fromRest) / 2;
const exactText = ([value, rest]) =>
  (Number.isInteger(value) && Math.abs(value) <= 2 ** 64 ? `${BigInt(value) + BigInt(rest)}` : `${value}`);
const needsAllDigits = (low, high) => halfDistance(low, high) < 1e-12 * Math.abs(high[0]);

// With enough digits to tell apart what lies between the two.
function formatBetween(low, high, digits = 3) {
  const shared = low < high ? Math.ceil(Math.log10(Math.max(-low, high) / (high - low))) : 4;
  return withDigits(Math.min(Math.max(shared, 0) + digits, 15));
}

function endLabels(low, high) {
  const isNarrow = needsAllDigits(low, high) && (halfDistance(low, high) > 0 || Math.abs(low[0]) > 2 ** 53);
  return [low, high].map(isNarrow ? exactText : ([value]) => formatBetween(low[0], high[0])(value));
}

// A plot knows its numbers only to a level, so this gives the bounds that hold.
function boundsText(plot, {least, greatest}) {
  const level = 1 / (HIGHEST_LEVEL - LOWEST_LEVEL);
  const labelAt = (share) => formatBetween(plot.low, plot.high)(plot.low * (1 - share) + plot.high * share);
  const [from, to] = needsAllDigits(...endsOf(plot))
    ? endLabels(...endsOf(plot))
    : [Math.max(least - level, 0), Math.min(greatest + level, 1)].map(labelAt);
  return from !== to ? `between ${from} and ${to}` : from;
}

// An array before and after, on one scale. `halves` are {when, plot}.
function valuePlot(parent, halves) {
  const {elements} = halves[0].plot;
  const finite = halves.filter(({plot}) => stretchesOf(plot).some(({least}) => !Number.isNaN(least)));
  const ends = finite.flatMap(({plot}) => endsOf(plot)).sort((a, b) => halfDistance(b, a));
  const [low, high] = [ends[0] ?? [0, 0], ends.at(-1) ?? [0, 0]];
  const whole = halfDistance(low, high);
  const shareOf = (end) => (whole > 0 ? halfDistance(low, end) / whole : 0.5);
  const x = d3.scaleLinear().domain([0, elements]);
  const y = d3.scaleLinear();
  const frame = chart(parent, 96, x, y,
    d3.axisBottom(x).tickValues(x.ticks(innerWidth < 700 ? 2 : 4).filter(Number.isInteger)).tickFormat((i) => `[${i}]`),
    d3.axisLeft(y).tickValues(whole > 0 ? [0, 1] : [0.5]).tickFormat((at) => endLabels(low, high)[Math.floor(at)]));
  for (const {when, plot} of halves) {
    const stretches = stretchesOf(plot);
    const heightOf = d3.interpolateNumber(...endsOf(plot).map((end) => y(shareOf(end))));
    const span = ({from, to}) => (to - from > 1 ? `[${from}] to [${to - 1}]` : `[${from}]`);
    const bars = (style, shown) => frame.append("g")
                                     .attr("class", style)
                                     .selectAll("rect")
                                     .data(shown)
                                     .join("rect")
                                     .attr("x", ({from}) => x(from))
                                     .attr("width", ({from, to}) => x(to) - x(from));
    bars(`values ${when}`, stretches.filter(({least}) => !Number.isNaN(least)))
      .attr("y", ({greatest}) => heightOf(greatest) - 1)
      .attr("height", ({least, greatest}) => heightOf(least) - heightOf(greatest) + 2)
      .call(withTooltip, (each) => `${span(each)} ${when}: ${boundsText(plot, each)}`);
    bars(`nonfinite ${when}`, plot.nonfinite.map((i) => stretches[i]))
      .attr("y", when === "before" ? 0 : 4)
      .attr("height", 4)
      .call(withTooltip, (each) => `${span(each)} ${when}: NaN or infinite`);
  }
  // What a new output buffer happens to hold would flatten the result.
  const ofResult = halves[1] ? halfDistance(...endsOf(halves[1].plot)) : 0;
  if (ofResult > 0 && ofResult < whole / 50) {
    paragraph(parent, "After, on a scale of its own:", "faint");
    valuePlot(parent, halves.slice(1));
  }
}

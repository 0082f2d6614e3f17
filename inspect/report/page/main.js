"use strict";
// The tabs.

function makeTabs({captures, diff}) {
  const lastName = (capture) => capture.name.replace(/\/+$/, "").split("/").pop();
  const distinct = new Set(captures.map(lastName)).size === captures.length;
  const tabs = [];
  colourOf.domain(kernelsByInterest(captures).slice(0, OWN_COLOURS.length));
  if (diff) tabs.push({title: "Diff", draw: (view) => diffView(view, REPORT)});
  if (captures.length > 2) tabs.push({title: "Scaling", draw: (view) => scalingView(view, REPORT)});
  captures.forEach((capture, i) => {
    capture.label = distinct ? lastName(capture) : capture.name;
    capture.title = (diff ? `${"AB"[i]}: ` : "") + capture.label;
    capture.tab = tabs.length;
    tabs.push({title: capture.title, capture, draw: (view) => new CaptureView(view, capture)});
  });
  return tabs;
}

// A tab in which nothing was chosen yet opens with the kernel that was chosen in the last.
function openTab(tabs, index) {
  const hasChoice = (tab) => ["kernel", "launch"].some((name) => address.get(name, tab) !== null);
  const kernel = hasChoice(address.tab) && (tabs[address.tab]?.capture?.chosenKernel ?? address.get("kernel"));
  const {capture} = tabs[index];
  const isCarried = kernel && !hasChoice(index) && capture && kernelIndex(capture, kernel) >= 0;
  address.go({...(isCarried ? {kernel} : {}), at: "top"}, index);
}

function start() {
  const tabs = makeTabs(REPORT);
  const buttons = d3.select("#tabs").selectAll("button").data(tabs).join("button").text((tab) => tab.title);
  let drawnWidth;
  function draw() {
    const current = tabs[address.tab] ?? tabs[0];
    const focused = document.activeElement;
    drawnWidth = innerWidth;
    tooltip.show(null);
    buttons.attr("aria-current", (tab) => tab === current);
    current.draw(d3.select("#view").text(""));
    const card = pagePlace.restore();
    const twin = document.getElementById(focused.id || null);
    const {top, bottom} = twin?.getBoundingClientRect() ?? {};
    if (bottom > 0 && top < innerHeight)
      twin.focus({preventScroll: true});
    else if (card)
      focusOn(card);
  }
  buttons.on("click", (tab, index) => openTab(tabs, index));
  addEventListener("resize", () => drawnWidth !== innerWidth && draw());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  document.title = `${REPORT.captures.map((capture) => capture.label).join(", ")} · clcapture`;
  d3.select("#credits").text(`clinspect ${REPORT.version}, with D3 (BSD 3-Clause)`);
  address.follow(tabs.length > 1, draw);
}

const started = readReport().then(start);

"use strict";
// A capture's own view.

// The address's values for a launch's place.
const addressOf = ({process, launch}) => ({kernel: null, process: process || null, launch});

// The chosen launch and its kernel are what the address says: a launch, else a kernel, else the first finding.
class CaptureView {
  constructor(view, capture) {
    this.capture = unpack(capture);
    capture.sourcePlaces ??= new Map();
    const jump = (place, source) => this.jump(place, source);
    const step = (direction, staysWithKernel) => this.step(direction, staysWithKernel);
    runHeading(view, capture);
    findingsCard(view, capture, "Findings", jump);
    runWarnings(view, capture);
    uncheckedNote(view, capture);
    verdictsCard(view, capture, jump);
    costsCard(view, capture, jump);
    figureTiles(view, capture);
    this.kernelRows = [hotspots(view, capture), processTables(view, capture)];
    for (const rows of this.kernelRows) makeChoosable(rows, (kernel) => this.chooseKernel(kernel.display_name));
    this.timeline = timelineCard(view, capture, (launch) => this.choose(addressOf(placeOf(launch))), step);
    if (capture.summary.launches > 0) {
      const section = view.append("section").attr("id", "launch");
      this.fillForm = launchForm(section, capture, (process, launch) => this.reach({process, launch}), step);
      this.launchPanel = section.append("div");
      this.kernelPanel = view.append("section").attr("id", "kernel");
      this.showChoice();
      if (this.launch && address.get("launch") !== null && !this.timeline.isPlaced) this.timeline.reveal(this.launch);
      if (this.launch && address.get("lanes") === null) this.timeline.revealLane(this.launch);
    }
    furtherTables(view, capture);
  }

  // Unless `source` gives another, a kernel's source comes back at the place where it was left.
  choose(changes, source) {
    const places = this.capture.sourcePlaces;
    const keyOf = (launch) => `${launch?.kind.program} ${launch?.kind.kernel}`;
    const current = Object.fromEntries(SOURCE_KEYS.map((key) => [key, address.get(key)]));
    const isOpened = this.opened && current.version === null;
    places.set(keyOf(this.launch), isOpened ? {...this.opened, top: current.top} : current);
    const next =
      launchAt(this.capture, this.chosenPlace((name) => (name in changes ? changes[name] : address.get(name))));
    const kept = places.get(keyOf(next));
    const isElsewhere = source && (source.line || source.version !== Number(kept?.version));
    address.go({...changes, ...this.timeline.place(), ...sourceAddress(isElsewhere ? source : kept)});
    keepingFocus(this.kernelPanel.node(), () => this.showChoice());
    address.adjust({at: pagePlace.current()});
  }

  chooseKernel(kernel) {
    this.choose({kernel, process: null, launch: null});
    if (this.launch) this.timeline.revealLane(this.launch);
    moveTo(this.kernelPanel.node());
  }

  reach(place, source) {
    this.choose(addressOf(place), source);
    if (this.launch) this.timeline.reveal(this.launch);
  }

  // From elsewhere on the page: to a line of the source, or else to the timeline.
  jump(place, source) {
    this.reach(place, source);
    moveTo((source?.line && document.getElementById("source")) || document.getElementById("timeline-card"));
  }

  step(direction, staysWithKernel) {
    const {process, launch} = this.chosenPlace() ?? {};
    const list = this.capture.lists[process];
    if (!list) return;
    // Where that launch is missing, the index is already that of the next.
    let index = list.indexFrom(launch) + (this.launch ? direction : Math.min(direction, 0));
    const isPassedOver = (each) => staysWithKernel && each && each.kind.kernel !== this.capture.chosenKernel;
    while (isPassedOver(list.launches[index])) index += direction;
    if (list.launches[index]) this.reach(placeOf(list.launches[index]));
  }

  chosenPlace(get = (name) => address.get(name)) {
    const {findings, details} = this.capture;
    const [kernel, launch] = [get("kernel"), get("launch")];
    if (launch !== null)
      return {process: Number(get("process")), launch: /^\d+$/.test(launch) ? Number(launch) : launch};
    const exampleOf = (index) => details.kernels[index]?.builds[0].example;
    return kernel !== null ? exampleOf(kernelIndex(this.capture, kernel))
                           : findings.find((finding) => finding.place)?.place ?? exampleOf(0);
  }

  showChoice() {
    const {capture} = this;
    const place = this.chosenPlace();
    const launch = (this.launch = launchAt(capture, place));
    const name = launch?.kind.kernel ?? address.get("kernel");
    const finding = capture.findings.find((each) => each.place === place);
    this.opened = finding && (finding.source ?? {version: finding.version});
    capture.chosenKernel = name;
    this.timeline.mark(launch);
    this.fillForm(place?.process || 0, place?.launch ?? "");
    // Empty panels would shorten the page, and so scroll it.
    const view = d3.select("#view");
    view.style("min-height", `${view.node().offsetHeight}px`);
    this.launchPanel.text("");
    if (launch)
      launchDetails(this.launchPanel, capture, launch, (...where) => this.jump(...where));
    else if (place)
      missingLaunch(this.launchPanel, capture, place.process, `${place.launch}`);
    for (const rows of this.kernelRows) markChosen(rows, (kernel) => kernel.display_name === name);
    heading(this.kernelPanel.text("").attr("hidden", name === null ? "" : null), "h2", name);
    if (name !== null) {
      kernelPanel(this.kernelPanel, capture, {kernel: name, program: launch?.kind.program, launch, opened: this.opened},
        (example, source) => (source ? this.jump(example, source) : this.reach(example)));
    }
    view.style("min-height", null);
  }
}

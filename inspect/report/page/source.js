"use strict";
// A kernel's source, as captured or as edited, with the findings, costs and values of each line.

// What the address keeps of it.
const SOURCE_KEYS = ["version", "file", "line", "top"];
const sourceAddress = (place = {}, prefix = "") =>
  Object.fromEntries(SOURCE_KEYS.map((key) => [prefix + key, place?.[key] ?? null]));

function fileName({sources}, {program, version, file}) {
  return sources.versions[version].programs[program].files[file].name;
}

function lineTitle(capture, place) {
  const name = fileName(capture, place);
  return `line ${place.line}${name === "source" ? "" : ` of ${name.split("/").pop()}`}`;
}

function versionTitles({versions}, indices) {
  return indices.map((index) => {
    const {change, file} = versions[index];
    const hasNamesake = versions.filter((each) => each.change === change).length > 1;
    return index === 0 ? "as captured" : `with ${change}${hasNamesake ? `, in ${file}` : ""}`;
  });
}

class SourceView {
  // `subject` has a kernel's name, its program and options, and may have a launch, a `prefix` for its part of the
  // address, and a place at which it is `opened` where that has none. `goTo` is given a launch's place.
  constructor(parent, capture, subject, goTo) {
    Object.assign(this, {capture, goTo, prefix: ""}, subject);
    this.part = parent.append("div").attr("class", "source-view").attr("id", `${this.prefix}source`);
    this.draw();
  }

  readPlace() {
    const place = Object.fromEntries(SOURCE_KEYS.map((key) => [key, address.number(this.prefix + key)]));
    const isUnset = place.version === null && place.file === null && place.line === null;
    return isUnset && this.opened ? {...this.opened, top: place.top} : place;
  }

  go(place) {
    address.go(sourceAddress(place, this.prefix));
    keepingFocus(this.part.node(), () => this.draw());
  }

  draw() {
    const {capture, program: id} = this;
    const part = this.part.text("");
    heading(part, "h3", "Source", id && `program ${id}`);
    if (!id) return paragraph(part, "A native kernel has none.", "faint");
    if (this.options?.trim()) paragraph(part, this.options, "mono faint");
    const {versions} = capture.sources;
    const offered = d3.range(versions.length).filter((i) => i === 0 || id in versions[i].programs);
    const place = this.readPlace();
    const version = offered.includes(place.version) ? place.version : 0;
    const bar = part.append("div").attr("class", "toolbar");
    menu(bar, "version", versionTitles(capture.sources, offered), offered.indexOf(version),
      (index) => this.go({version: offered[index]}))
      .attr("id", `${this.prefix}version`);
    if (version > 0) this.addResults(version);
    const program = versions[version].programs[id];
    if (!program)
      return commandLine(part, "The report has no room for it. Try", `clinspect source ${capture.quoted_name} ${id}`);
    if (program.problem) return paragraph(part, `There is none: ${program.problem}.`, "faint");
    const definition = Object.hasOwn(program.definitions, this.kernel) ? program.definitions[this.kernel] : null;
    const file = program.files[place.file] ? place.file : definition?.file ?? 0;
    this.place = {...place, version, file};
    this.addControls(bar, program, definition);
    this.addListing(program.files[file], definition?.file === file ? definition.line : null);
  }

  // Those of `items` whose place is in this version of the program, and in `file` if one is given.
  within(items, file) {
    return items.filter(({place}) => place?.program === this.program && place.version === this.place.version &&
        (file === undefined || place.file === file));
  }

  addResults(version) {
    const {columns, rows} = this.capture.verdicts;
    for (const row of rows.filter(({kernel}) => kernel === this.kernel || kernelIndex(this.capture, kernel) < 0)) {
      row.cells.forEach((cell, index) => {
        if (!cell || columns[index].version !== version) return;
        const result = this.part.append("div").attr("class", "result");
        verdictCell(result, cell, (place) => this.goTo(place, {version}));
        result.insert("span", "div").text(`${row.kernel} on ${columns[index].name.trim()} (${columns[index].file})`);
      });
    }
  }

  addControls(bar, program, definition) {
    const {version, file} = this.place;
    const titles = program.files.map(({name, changed}, index) => {
      const marks = this.within(this.capture.verdicts?.marks ?? [], index).length;
      return [name, changed && "changed", marks > 0 && countOf(marks, "marked line")].filter(Boolean).join(", ");
    });
    menu(bar, "file", titles, file, (index) => this.go({version, file: index})).attr("id", `${this.prefix}file`);
    const lineForm = form(bar, () => {
      const line = Number(input.property("value").replace(/[\s,]/g, ""));
      if (Number.isInteger(line) && line > 0) this.go({version, file, line});
    });
    const input = lineForm.append("label")
                    .text("Go to line ")
                    .append("input")
                    .attr("id", `${this.prefix}line`)
                    .attr("inputmode", "numeric")
                    .attr("size", 6);
    if (definition) button(bar, "Definition", () => this.go({version, ...definition}));
    const profiles = (this.capture.verdicts?.profiles ??
      []).filter((each) => each.kernel === this.kernel && this.within(each.lines ?? []).length > 0);
    this.profile = chosenProfile(this.capture, profiles);
    menu(bar, "costs", profiles.map((each) => profileOption(this.capture, each, true)), profiles.indexOf(this.profile),
      (index) => {
        address.adjust({profile: this.capture.verdicts.profiles.indexOf(profiles[index])});
        this.go(this.readPlace());
      })
      .attr("id", `${this.prefix}costs`);
  }

  // A map from a line's number to those of `items` that are about it.
  byLine(items) {
    const lines = new Map();
    for (const item of this.within(items, this.place.file))
      lines.get(item.place.line)?.push(item) ?? lines.set(item.place.line, [item]);
    return lines;
  }

  addListing(file, definitionLine) {
    const {capture, profile} = this;
    const marks = this.byLine(capture.verdicts?.marks ?? []);
    const costs = this.byLine(profile?.lines ?? []);
    const followed = followedOf(capture, this.launch).map((each) => [each, this.byLine(each.lines ?? [])]);
    const changed = new Set(file.changed);
    const hottest = d3.max(profile?.lines ?? [], ({share}) => share);
    const decorate = (row, line) => {
      row.classed("definition", line === definitionLine)
        .classed("added", changed.has(line))
        .classed("chosen", line === this.place.line);
      this.makeLink(row, line);
      if (profile) addCosts(row, costs.get(line)?.[0], hottest);
      for (const [text, fault] of new Map(marks.get(line)?.map((mark) => [mark.text, mark.fault])))
        addNote(row, text, fault ? "mark bad" : "mark warning");
      for (const [each, lines] of followed) addValues(row, each, lines.get(line));
    };
    if (profile) paragraph(this.part, profile.conclusion);
    if (changed.size > 0) legend(this.part, [["var(--added)", `${countOf(changed.size, "line")} not in the capture`]]);
    const holder = this.part.append("div");
    if (profile) costHeadings(holder, profile.lines);
    this.listing = new Listing(holder, capture.sources.texts[file.text], file.spirv, decorate,
      (top) => address.adjust({[`${this.prefix}top`]: top}));
    const {top, line} = this.place;
    const {length} = this.listing.lines;
    if (line > length) paragraph(this.part, `There is no line ${line}: this file has ${asCount(length)}.`, "warning");
    this.listing.show(top ?? line ?? definitionLine ?? 1, top ? 0 : (line ? 6 : 2) * LINE_HEIGHT);
  }

  makeLink(row, line) {
    const changes = (top) => sourceAddress({...this.place, line, top}, this.prefix);
    const number = row.select(".line-number").attr("href", "#");
    // The rest of the address may have changed since the row was made.
    number.on("mouseenter mousedown touchstart",
      () => number.attr("href", address.link({...changes(null), at: `${this.prefix}source:0`})));
    number.on("click", () => {
      if (d3.event.ctrlKey || d3.event.metaKey) return;
      d3.event.preventDefault();
      address.go(changes(this.listing.topLine()));
      this.place.line = line;
      this.part.selectAll(".line.chosen").classed("chosen", false);
      row.classed("chosen", true);
    });
  }
}

function addNote(row, text, style) {
  row.append("div").attr("class", `note ${style}`).text(text);
}

"use strict";
// The view, as the address keeps it: #tab=1&1.kernel=scale&1.launch=46. A page with one tab has no prefixes.

const address = {
  values: new URLSearchParams(),
  hasTabs: false,
  timer: null,

  // Calls `draw` now, and again after Back, Forward or a typed address.
  follow(hasTabs, draw) {
    this.hasTabs = hasTabs;
    this.draw = draw;
    const read = () => {
      clearTimeout(this.timer);
      this.values = new URLSearchParams(location.hash.slice(1));
      draw();
    };
    addEventListener("popstate", read);
    read();
  },

  get tab() {
    return Number(this.values.get("tab") ?? 0);
  },

  fullName(name, tab = this.tab) {
    return this.hasTabs ? `${tab}.${name}` : name;
  },

  get(name, tab = this.tab) {
    return this.values.get(this.fullName(name, tab));
  },

  // Null unless it is a whole number.
  number(name) {
    return /^\d+$/.test(this.get(name) ?? "") ? Number(this.get(name)) : null;
  },

  // Null removes a value.
  assign(changes) {
    for (const [name, value] of Object.entries(changes)) {
      if (value === null)
        this.values.delete(this.fullName(name));
      else
        this.values.set(this.fullName(name), value);
    }
  },

  // To this view, with those changes.
  link(changes) {
    const kept = this.values;
    this.values = new URLSearchParams(kept);
    this.assign(changes);
    const link = `#${this.values}`;
    this.values = kept;
    return link;
  },

  // A change that Back does not stop at. Browsers refuse many in a row, so it is written after a pause.
  adjust(changes) {
    this.assign(changes);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), 100);
  },

  save() {
    clearTimeout(this.timer);
    history.replaceState(null, "", `#${this.values}`);
  },

  // A change that Back undoes. One of tab draws the page anew.
  go(changes, tab = this.tab) {
    this.assign({at: pagePlace.current()});
    this.save();
    const [oldValues, oldTab] = [`${this.values}`, this.tab];
    if (tab !== oldTab) this.values.set("tab", tab);
    this.assign(changes);
    if (`${this.values}` !== oldValues) history.pushState(null, "", `#${this.values}`);
    if (tab !== oldTab) this.draw();
  },
};

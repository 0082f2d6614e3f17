"use strict";
// Where the page stands, and where the keyboard's focus is.

// The address counts from a card, as in at=launch:120, so that it holds in a window of another size.
const pagePlace = {
  anchors: () => [...document.querySelectorAll("#view section:not([hidden]), #view .source-view")],

  current() {
    const anchors = this.anchors();
    const offsets = anchors.map((each) => Math.round(-each.getBoundingClientRect().top));
    const nearest = d3.min(offsets.filter((offset) => offset >= 0));
    if (nearest === undefined) return scrollY >= 1 ? `top:${Math.round(scrollY)}` : "top";
    const index = offsets.indexOf(nearest);
    return `${anchors[index].id || index}:${nearest}`;
  },

  // What an address without a place is about.
  subject() {
    const [, selector] = [["line", ".source-view"], ["launch", "#timeline-card"], ["kernel", "#kernel"]].find(
                           ([name]) => address.get(name) !== null) ??
      [];
    return selector && document.querySelector(selector);
  },

  // Returns the card that it went to, if any.
  restore() {
    const [name, text] = (address.get("at") ?? "").split(":");
    const offset = Number(text) || 0;
    const anchor = name ? this.anchors().find((each, index) => name === (each.id || `${index}`)) : this.subject();
    const {top, height} = anchor?.getBoundingClientRect() ?? {top: -scrollY, height: Infinity};
    scrollTo(0, scrollY + top + Math.min(offset, height + 20));
    return anchor;
  },
};

history.scrollRestoration = "manual";
addEventListener("scroll", () => address.adjust({at: pagePlace.current()}));

// A card passes the focus on to the part that takes keys.
function focusOn(card) {
  const target = card.querySelector(":scope > .lanes canvas, :scope > div > .source") ?? card;
  if (!target.hasAttribute("tabindex")) target.tabIndex = -1;
  target.focus({preventScroll: true});
}

function moveTo(card) {
  card.scrollIntoView();
  focusOn(card);
}

// Gives the focus back to what `redraw` replaces: the element of the same id, or else `card`.
function keepingFocus(card, redraw) {
  const focused = document.activeElement;
  redraw();
  if (focused.isConnected) return;
  const twin = document.getElementById(focused.id || null);
  if (twin)
    twin.focus({preventScroll: true});
  else
    focusOn(card);
}

// Scrolls `frame` alone, and only if that stretch of it is out of sight.
function scrollWithin(frame, top, height) {
  if (top < frame.scrollTop || top + height > frame.scrollTop + frame.clientHeight)
    frame.scrollTop = top - frame.clientHeight / 2;
}

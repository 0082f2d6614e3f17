"""What a test does in a browser. chromium.py and firefox.py supply the protocol."""

import json

TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Browser:
    pointer = {}

    def open(self, path, fragment=""):
        self.navigate("about:blank")
        self.navigate(path.as_uri() + fragment)
        self.check_requests(path.as_uri())
        self.evaluate("started")

    def reopen(self, path):
        """As whoever is sent the link."""
        self.settle()
        self.open(path, self.evaluate("location.hash"))
        self.settle()

    def texts(self, selector):
        elements = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"[...{elements}].map(each => each.textContent)")

    def element(self, selector, index=0):
        return f"document.querySelectorAll({json.dumps(selector)})[{index}]"

    def settle(self):
        """Waits for a redraw, and for the address to be written. One frame notices a change, and the next tells."""
        self.evaluate(f"{TWO_FRAMES}.then(() => new Promise(done => setTimeout(done, 110)))")

    def travel(self, direction):
        """Presses "back" or "forward"."""
        self.evaluate(f"""new Promise(done => {{
            addEventListener("popstate", () => done(), {{once: true}});
            history.{direction}();
        }})""")

    def box(self, selector, index=0):
        return self.evaluate(f"{self.element(selector, index)}.getBoundingClientRect().toJSON()")

    def point_at(self, selector, index=0, x=None, y=None):
        """Moves the mouse to the element's middle, or that far from its corner."""
        self.evaluate(f"{self.element(selector, index)}.scrollIntoView({{block: 'nearest'}})")
        self.evaluate(TWO_FRAMES)
        box = self.box(selector, index)
        self.pointer = {"x": box["x"] + (box["width"] / 2 if x is None else x),
                        "y": box["y"] + (box["height"] / 2 if y is None else y)}
        self.move_mouse()

    def click(self, selector, index=0, **where):
        self.point_at(selector, index, **where)
        self.press_mouse()
        self.settle()

    def click_at(self, x, y):
        self.pointer = {"x": x, "y": y}
        self.move_mouse()
        self.press_mouse()
        self.settle()

    def click_text(self, selector, text):
        self.click(selector, self.texts(selector).index(text))

    def wheel(self, distance):
        self.turn_wheel(distance)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.press_key(key)
        self.settle()

    def fill(self, selector, text):
        self.click(selector)
        self.evaluate(f"{self.element(selector)}.select()")
        self.press(*text, "Enter")

    def prefer(self, scheme):
        self.set_scheme(scheme)
        self.settle()

    def pixel(self, selector, index, x, y):
        canvas = self.element(selector, index)
        return self.evaluate(f"[...{canvas}.getContext('2d').getImageData({x}, {y}, 1, 1).data].slice(0, 3)")

    def choose(self, selector, index):
        """Picks an option of a menu."""
        self.evaluate(f"""(menu => {{
            menu.focus();
            menu.selectedIndex = {index};
            menu.dispatchEvent(new Event("change"));
        }})({self.element(selector)})""")
        self.settle()

    def has_focus(self, selector):
        return self.evaluate(f"document.activeElement.closest({json.dumps(selector)}) !== null")

    def shows(self, selector, index=0):
        """Whether the element's start is on the screen, and not hidden by a frame that scrolls."""
        return self.evaluate(f"""(element => {{
            const {{left, top}} = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(left + 3, top + 6));
        }})({self.element(selector, index)})""")

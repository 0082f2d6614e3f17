"""Drives headless Chromium through its DevTools pipe."""

import base64
import fcntl
import json
import os
import select
import shutil
import signal

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--hide-scrollbars"]
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Browser:
    def __init__(self, profile):
        program = shutil.which("chromium")
        assert program, "chromium is not on PATH; ./dev test installs it"
        flags = [*FLAGS, f"--user-data-dir={profile}"] + (["--no-sandbox"] if os.geteuid() == 0 else [])
        commands, self.to_browser = os.pipe()
        self.from_browser, answers = os.pipe()
        # Chromium wants them as descriptors 3 and 4, so they must first be clear of those.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands, answers)]
        self.pid = os.posix_spawn(program, [program, *flags], os.environ, setpgroup=0, file_actions=[
            (os.POSIX_SPAWN_DUP2, ends[0], 3), (os.POSIX_SPAWN_DUP2, ends[1], 4),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)])
        for end in (commands, answers, *ends):
            os.close(end)
        self.unread = b""
        self.events = []
        self.pointer = {}
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1280, 1400)

    def close(self):
        os.killpg(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.from_browser], [], [], 120)[0], "Chromium does not answer"
            block = os.read(self.from_browser, 1 << 20)
            assert block, "Chromium has ended"
            self.unread += block
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        command = {"id": 1, "method": method, "params": params, **self.session}
        os.write(self.to_browser, json.dumps(command).encode() + b"\0")
        while "id" not in (message := self.receive()):
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width, height, scale=1):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale,
                  mobile=False)

    def navigate(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self.events.append(self.receive())

    def open(self, path, fragment=""):
        self.navigate("about:blank")
        self.navigate(path.as_uri() + fragment)
        assert [each["request"]["url"] for each in self.seen("Network.requestWillBeSent")] == [path.as_uri()]
        self.evaluate("started")

    def evaluate(self, expression):
        """Also fails if the page has had any error."""
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        errors = [each for each in self.seen("Log.entryAdded") if each["entry"]["level"] == "error"]
        errors += self.seen("Runtime.exceptionThrown")
        assert not errors, errors
        return answer["result"].get("value")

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
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **self.pointer)

    def click(self, selector, index=0, **where):
        self.point_at(selector, index, **where)
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **self.pointer)
        self.settle()

    def click_text(self, selector, text):
        self.click(selector, self.texts(selector).index(text))

    def wheel(self, distance):
        self.call("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=distance, **self.pointer)
        self.settle()

    def press(self, *keys):
        for key in keys:
            text = {"text": key.replace("Enter", "\r")} if len(key) == 1 or key == "Enter" else {}
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
        self.settle()

    def fill(self, selector, text):
        self.click(selector)
        self.evaluate(f"{self.element(selector)}.select()")
        self.press(*text, "Enter")

    def prefer(self, scheme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.settle()

    def pixel(self, selector, index, x, y):
        canvas = self.element(selector, index)
        return self.evaluate(f"[...{canvas}.getContext('2d').getImageData({x}, {y}, 1, 1).data].slice(0, 3)")

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

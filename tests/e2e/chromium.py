"""Drives headless Chromium through its DevTools pipe."""

import base64
import fcntl
import json
import os
import select
import shutil
import signal

from browser import Browser

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--hide-scrollbars"]


class Chromium(Browser):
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

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def navigate(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self.events.append(self.receive())

    def check_requests(self, page):
        assert [each["request"]["url"] for each in self.seen("Network.requestWillBeSent")] == [page]

    def evaluate(self, expression):
        """Also fails if the page has had any error."""
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        errors = [each for each in self.seen("Log.entryAdded") if each["entry"]["level"] == "error"]
        errors += self.seen("Runtime.exceptionThrown")
        assert not errors, errors
        return answer["result"].get("value")

    def move_mouse(self):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **self.pointer)

    def press_mouse(self):
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **self.pointer)

    def turn_wheel(self, distance):
        self.call("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=distance, **self.pointer)

    def press_key(self, key):
        text = {"text": key.replace("Enter", "\r")} if len(key) == 1 or key == "Enter" else {}
        code = {"windowsVirtualKeyCode": 9} if key == "Tab" else {}
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **text, **code)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def set_scheme(self, scheme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

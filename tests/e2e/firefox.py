"""Drives headless Firefox through WebDriver BiDi."""

import base64
import json
import os
import shutil
import signal
import subprocess
import time

import websocket

from browser import Browser

PREFERENCES = {"network.dns.disabled": True, "general.smoothScroll": False, "dom.ipc.processPrelaunch.enabled": False,
               "fission.autostart": False}
KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Escape": "\ue00c", "ArrowLeft": "\ue012", "ArrowRight": "\ue014"}


class Firefox(Browser):
    def __init__(self, profile):
        program = shutil.which("firefox-esr")
        assert program, "firefox-esr is not on PATH; ./dev test installs it"
        (profile / "user.js").write_text("".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
                                                 for name, value in PREFERENCES.items()))
        # Only the browser's own window can change the colour scheme, and that takes system access.
        self.process = subprocess.Popen(
            [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0",
             "--remote-allow-system-access"], env={**os.environ, "HOME": str(profile)}, start_new_session=True,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        server = profile / "WebDriverBiDiServer.json"
        deadline = time.monotonic() + 120
        while not (server.exists() and server.read_text().rstrip().endswith("}")):
            assert self.process.poll() is None and time.monotonic() < deadline, "Firefox does not start"
            time.sleep(0.05)
        self.socket = websocket.create_connection("ws://{ws_host}:{ws_port}/session".format(
            **json.loads(server.read_text())), timeout=120, suppress_origin=True, http_no_proxy=["*"])
        self.events = []
        self.call("session.new", capabilities={})
        self.window = self.call("browsingContext.getTree", **{"moz:scope": "chrome"})["contexts"][0]["context"]
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"], contexts=[self.tab])
        self.resize(1280, 1400)

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while "id" not in (message := json.loads(self.socket.recv())):
            self.events.append(message)
        assert message["type"] == "success", message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width, height):
        self.call("browsingContext.setViewport", context=self.tab, viewport={"width": width, "height": height})

    def navigate(self, url):
        self.events.clear()
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def check_requests(self, page):
        urls = [each["request"]["url"] for each in self.seen("network.beforeRequestSent")]
        assert [url for url in urls if not url.startswith((page, "data:"))] == []

    def run_script(self, context, expression):
        answer = self.call("script.evaluate", expression=expression, target={"context": context}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"].get("value")

    def evaluate(self, expression):
        """Also fails if the page has had any error."""
        text = self.run_script(self.tab, f"Promise.resolve({expression}).then(each => JSON.stringify(each ?? null))")
        errors = [each for each in self.seen("log.entryAdded") if each["level"] == "error"]
        assert not errors, errors
        return json.loads(text)

    def act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[source])

    def move_mouse(self):
        self.act("pointer", {"type": "pointerMove", **self.pointer})

    def press_mouse(self):
        self.act("pointer", {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def turn_wheel(self, distance):
        self.act("wheel", {"type": "scroll", "deltaX": 0, "deltaY": distance,
                           **{axis: round(at) for axis, at in self.pointer.items()}})

    def press_key(self, key):
        self.act("key", *({"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")))

    def set_scheme(self, scheme):
        self.run_script(self.window, "Services.prefs.setIntPref('layout.css.prefers-color-scheme.content-override', "
                                     f"{['dark', 'light'].index(scheme)})")

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("browsingContext.captureScreenshot", context=self.tab)["data"]))

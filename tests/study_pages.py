"""Real browsers for the tests of the study's pages. With SCREENSHOTS=folder, every screen is saved there."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from websockets.sync.client import connect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
WINDOW = {"width": 1280, "height": 585}
LAST_BUTTON = "document.querySelector('.buttons button:last-child').click()"
_FAULTS = """() => {
  const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((level) => level / 255)
    .map((level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4))
    .reduce((sum, level, index) => sum + level * [0.2126, 0.7152, 0.0722][index], 0);
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  };
  const faults = [];
  for (const node of [document.documentElement, ...document.querySelectorAll(".body")]) {
    if (node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1) faults.push("it scrolls");
  }
  for (const node of document.querySelectorAll("body *")) {
    if (![...node.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim())) continue;
    const [dark, light] = [getComputedStyle(node).color, behind(node)].map(luminance).sort((a, b) => a - b);
    if ((light + 0.05) / (dark + 0.05) < 4.5) faults.push(`low contrast: ${node.textContent}`);
  }
  return faults;
}"""


def reach(page, screen, name=""):
    """Every screen that a test reaches must fit the window, with the contrast of WCAG AA."""
    page.wait_for_selector(f"body[data-screen={screen}]", state="attached")
    assert page.evaluate(_FAULTS) == [], screen
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name or screen}.png")


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def read_through(page, name="instructions"):
    """Up to the check, or the start."""
    reach(page, "instructions", f"{name}-1")
    number = 1
    while page.get_by_role("button", name="Next").count():
        click(page, "Next")
        reach(page, "instructions", f"{name}-{(number := number + 1)}")
    if page.get_by_role("button", name="Start").count():
        click(page, "Start")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def program(*command, port):
    """Once it listens on this port of the loopback."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 60
            while True:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


class Tab:
    """Driven through the DevTools protocol, since Playwright tells every page that it is in view."""

    def __init__(self, socket):
        self.socket, self.ids = socket, count()

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        return json.loads(self.socket.recv(60))

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression).get("result", {}).get("result", {}).get("value")

    def wait_until(self, expression):
        deadline = time.monotonic() + 60
        while not self.evaluate(expression):
            assert time.monotonic() < deadline, expression
            time.sleep(0.02)

    def reach(self, screen):
        self.wait_until(f"document.body?.dataset.screen === '{screen}'")

    def begin(self):
        for screen in ("consent", "instructions"):
            self.reach(screen)
            self.evaluate(LAST_BUTTON)
        while self.evaluate("/Next|Start/.test(document.querySelector('.buttons')?.textContent)"):
            self.evaluate(LAST_BUTTON)

    def hold(self, key, modifiers=0, kind="keyDown"):
        code = "Space" if key == " " else f"Digit{key}" if key.isdigit() else f"Key{key.upper()}"
        self.call("Input.dispatchKeyEvent", type=kind, key=key, code=code, modifiers=modifiers)

    def press(self, key, modifiers=0):
        self.hold(key, modifiers)
        self.hold(key, modifiers, "keyUp")

    def bring_to_front(self):
        self.call("Page.bringToFront")


@contextmanager
def two_real_tabs():
    port, as_root = free_port(), ["--no-sandbox"] if os.geteuid() == 0 else []
    quiet = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    options = [f"--remote-debugging-port={port}", f"--user-data-dir={Path('profile').resolve()}", *quiet, *as_root]
    with program(CHROMIUM, "--headless", *options, port=port), ExitStack() as sockets:
        tabs = []
        for _ in range(2):
            with build_opener(ProxyHandler({})).open(
                Request(f"http://127.0.0.1:{port}/json/new", method="PUT")
            ) as made:
                tabs.append(Tab(sockets.enter_context(connect(json.load(made)["webSocketDebuggerUrl"], proxy=None))))
        tabs[0].bring_to_front()
        yield tabs


@contextmanager
def stalling_network(url):
    """A relay to this server, and an event. While that is clear nothing gets through, and nothing is closed."""
    flowing, sockets = threading.Event(), [listener := socket.create_server(("127.0.0.1", 0))]

    def carry(source, target):
        with suppress(OSError):
            while (data := source.recv(65536)) and flowing.wait():
                target.sendall(data)
            flowing.wait()
            target.shutdown(socket.SHUT_RDWR)

    def accept():
        with suppress(OSError):
            while True:
                sockets.append(near := listener.accept()[0])
                sockets.append(far := socket.create_connection(("127.0.0.1", int(url.rstrip("/").rpartition(":")[2]))))
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=carry, args=pair, daemon=True).start()

    flowing.set()
    threading.Thread(target=accept, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/", flowing
    finally:
        flowing.set()
        for each in sockets:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

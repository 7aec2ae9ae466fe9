"""Operates the view in headless Chromium, through what is on the screen."""

import re
import shutil
import socket
import time
from contextlib import contextmanager, suppress

import cv2
import numpy as np

from tests.support.processes import PATIENCE_S, wait_until

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SCENE, PANELS = "#root", "img[src^=blob]"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for_port(port):
    def listens():
        time.sleep(0.1)
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    wait_until(listens, "the view listened", 3 * PATIENCE_S)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        arguments = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        yield (browser := playwright.chromium.launch(executable_path=CHROMIUM, args=arguments))
        browser.close()


class Tab:
    def __init__(self, browser, port, size=(1100, 640), sharpness=0.35):
        """Software graphics are slow, so the scene has only `sharpness` of the screen's pixels."""
        wait_for_port(port)
        self.page = page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.set_default_timeout(1000 * PATIENCE_S)
        self.requested = []
        page.context.on("request", lambda request: self.requested.append(request.url))
        page.goto(f"http://127.0.0.1:{port}/?fixedDpr={sharpness}")
        page.add_style_tag(content=".mantine-Notifications-root {display: none}")  # Of its speed.
        self.wait_for(" m, heading")
        page.wait_for_function("document.documentElement.style.length")  # It has been laid out.

    def close(self):
        self.page.close()

    def status(self):
        return self.page.locator("#status").inner_text()

    def wait_for(self, text):
        self.page.locator("#status", has_text=text).wait_for(state="attached")

    def box(self, selector):
        """Return the left, top, right and bottom of an element."""
        box = self.page.locator(selector).first.bounding_box()
        return box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]

    def panel_text(self):
        script = "async it => (await fetch(it.src)).text()"
        return self.page.locator(PANELS).evaluate(script)

    def _numbers(self, pattern):
        return np.array(re.search(pattern, self.status(), re.MULTILINE).groups(), float)

    def time_s(self):
        return self._numbers(r"^(\S+) s$").item()

    def pose(self):
        return self._numbers(r"^x (\S+) m, y (\S+) m, heading (\S+) rad")

    def beacon_m(self):
        return self._numbers(r"beacon at x (\S+) m, y (\S+) m")

    def wait_until(self, condition, what):
        return wait_until(lambda: self.page.wait_for_timeout(100) or condition(), what)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

    def type_beside(self, label, text):
        """A slider has a box for its number."""
        row = self.page.locator(f"div:has(> div label:text-is('{label}'))").last
        row.locator("input:visible").last.fill(text)

    def find(self, hue_deg):
        """Return where in the scene the thickest patch of a colour is, or None."""
        left, top, right, bottom = map(round, self.box(SCENE))
        picture = cv2.imdecode(np.frombuffer(self.page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
        hsv = cv2.cvtColor(picture, cv2.COLOR_BGR2HSV)[top:bottom, left:right]
        is_it = (np.abs(2.0 * hsv[..., 0] - hue_deg) < 16) & (hsv[..., 1] > 110)
        _, depth, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(np.uint8(is_it), cv2.DIST_L2, 3))
        return (x + left, y + top) if depth > 2.5 else None

    def drag(self, start, end):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=4)
        mouse.up()

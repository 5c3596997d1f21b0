"""Chromium through Playwright, and Firefox through Marionette, both kept off the network."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.support import require

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
FLAGS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PREFERENCES = {
    "marionette.port": 0,
    # No name is looked up, so whatever the others miss can't leave the machine.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.auto": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.startup.page": 0,
    "browser.topsites.contile.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
_PATIENCE = 90


@pytest.fixture(scope="module", params=[pytest.param("chromium", marks=pytest.mark.slow)])
def browser(request):
    program = shutil.which(request.param) or shutil.which("chromium-browser")
    require(program, "needs the program chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


def names(page):
    """The names of the ranked rows on screen."""
    return page.locator("[data-row]:visible button").all_text_contents()


def overflowing(page):
    """What sticks out of the screen, and the boxes and labels whose text is cut off."""
    return page.evaluate(
        """() => [document.documentElement, ...document.querySelectorAll(".node, .step > *, th")]
        .filter((box) => box.tagName !== "I" && box.clientWidth)
        .filter((box) => box.scrollWidth > box.clientWidth + 1)
        .map((box) => box.textContent.slice(0, 40))"""
    )


class Marionette:
    """Firefox's own protocol: JSON messages, each after its length and a colon."""

    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._receive()
        self.send("NewSession", capabilities={})
        self.send("SetTimeouts", implicit=1000 * _PATIENCE)

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)).isdigit():
            length += byte
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert error is None, error
        return result.get("value") if isinstance(result, dict) else result

    def on(self, selector, command, **parameters):
        """Wait for an element, and send it a command such as Click."""
        [element] = self.send("FindElement", using="css selector", value=selector).values()
        return self.send(command, id=element, **parameters)


@contextmanager
def firefox(profile):
    """A headless Firefox with a new profile in this folder."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    require(program, "needs the program firefox-esr")
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    environment = {**os.environ, "HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    port, deadline = profile / "MarionetteActivePort", time.monotonic() + _PATIENCE
    with subprocess.Popen(command, env=environment) as process:
        try:
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, (
                    "Firefox didn't start"
                )
                time.sleep(0.1)
            address = "127.0.0.1", int(port.read_text())
            with socket.create_connection(address, 2 * _PATIENCE) as connection:
                yield Marionette(connection)
        finally:
            process.terminate()

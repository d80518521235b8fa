"""Real browsers for tests of pages. Import the `browser` fixture into the test module that needs it."""

import json
import os
import shutil
import socket
import subprocess

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium. Each importing module gets a fixture of its own, and Playwright allows one driver a thread,
    so the first to be asked for starts the browser and the rest share it.
    """
    if _running:
        yield _running[0]
        return
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        _running.append(playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET))
        yield _running[0]
        _running.pop().close()


_running = []


def accessibility_faults(tab):
    """What axe-core finds against WCAG's levels A and AA and its own best practices, in the page as it stands."""
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(tab, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    return [(fault["id"], node["html"][:200], node["failureSummary"]) for fault in found for node in fault["nodes"][:3]]


def firefox_screenshot(url, width, folder):
    """The whole page as Firefox draws it, as a Pillow image."""
    from PIL import Image

    if not FIREFOX:
        pytest.skip("firefox is not on PATH")
    # Firefox calls its maker's services as it starts. Its proxy is a port of ours that refuses, so nothing gets out.
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        host, port = refusing.getsockname()
        settings = {
            "network.proxy.type": 1,
            "network.proxy.http": host,
            "network.proxy.http_port": port,
            "network.proxy.ssl": host,
            "network.proxy.ssl_port": port,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            "network.dns.disabled": True,
            "network.trr.mode": 5,
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
            "datareporting.policy.dataSubmissionEnabled": False,
            "toolkit.telemetry.enabled": False,
        }
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
        (folder / "user.js").write_text("".join(lines))
        picture = folder / "page.png"
        command = [FIREFOX, "--headless", "--no-remote", "--profile", folder, f"--window-size={width}"]
        environment = os.environ | {"HOME": str(folder), "MOZ_CRASHREPORTER_DISABLE": "1"}
        subprocess.run([*command, "--screenshot", picture, url], env=environment, timeout=180, check=True)
    with Image.open(picture) as image:
        return image.convert("RGB")

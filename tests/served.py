"""A real `pickset serve` on a free port, and a real Chromium."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
from playwright.sync_api import sync_playwright


@contextmanager
def serving(config, *options):
    """Yield an HTTP client of a new server, with the server as its `process`. `config` is the settings folder."""
    command = [
        sys.executable,
        "-m",
        "pickset",
        "serve",
        "--port",
        "0",
        "--season",
        f"{config}/season.sqlite",
        *map(str, options),
    ]
    environment = os.environ | {"PICKSET_CONFIG": str(config)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
                client.process, client.address, client.settings = process, address, config
                yield client
        finally:
            process.terminate()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()

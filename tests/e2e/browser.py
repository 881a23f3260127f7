"""Headless Chromium, on pages that the tests wrote."""

import base64
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--window-size=1100,900"]


class Browser:
    def __init__(self, profile):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in *FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def open(self, path):
        self.driver.get(path.as_uri())

    def errors(self):
        """Exceptions, and anything that the page tried to fetch."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText.trim())", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def plotted(self, section):
        """Each chart's datasets: lists of numbers, or of [x, y]."""
        return self.driver.execute_script(
            "return [...document.querySelectorAll(`#${arguments[0]} canvas`)].map(canvas => Chart.getChart(canvas)"
            ".data.datasets.map(set => set.data.map(point => point?.x === undefined ? point : [point.x, point.y])))",
            section)

    def print(self, path):
        path.write_bytes(base64.b64decode(self.driver.execute_cdp_cmd("Page.printToPDF", {})["data"]))

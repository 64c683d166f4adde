import json
import os
import shutil
import subprocess

import pytest

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]

# The report allows no script, so a page around it does the measuring, in frames as wide as a phone and a laptop.
HARNESS = """<!DOCTYPE html><meta charset="utf-8"><body><pre></pre><script>
for (const width of [360, 1000]) {
  document.body.append(Object.assign(document.createElement("iframe"), {width, height: 600, srcdoc: REPORT}));
}
function measure(frame) {
  const page = frame.contentDocument, all = (selector, root = page) => [...root.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const charts = all("svg").filter(svg => box(svg).width), labels = charts.flatMap(svg => all("text", svg));
  return {
    lead: page.querySelector(".lead").innerText,
    charts: charts.length,
    labels: labels.map(label => label.textContent),
    smallest: Math.min(...labels.map(label => parseFloat(getComputedStyle(label).fontSize)
      * Math.hypot(label.getScreenCTM().a, label.getScreenCTM().b))),
    cutOff: labels.filter(label => box(label).left < 0 || box(label).right > frame.width).length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    injected: all("script, img").length,
    fetched: frame.contentWindow.performance.getEntriesByType("resource").length,
  };
}
onload = () => {
  document.querySelector("pre").textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(measure));
};
</script>"""


@pytest.mark.skipif(BROWSER is None, reason="Chromium is not installed")
def test_the_page_reads_on_a_phone_and_a_laptop(hostile_report, tmp_path, parse):
    harness = tmp_path / "harness.html"
    report = json.dumps(hostile_report.read_text("utf-8")).replace("<", r"\u003c")
    harness.write_text(HARNESS.replace("REPORT", report), "utf-8")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [BROWSER, *FLAGS, *as_root, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", harness.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    phone, laptop = json.loads("".join(parse(dom).texts["pre"]))
    for seen in (phone, laptop):
        assert seen["lead"] == "Choose 3 alternatives: <script>alert(1)</script>, $5 & $10, {{x}}"
        assert seen["charts"] == 4
        assert {"$5 & $10", "{{x}}", "東京の触媒"} <= set(seen["labels"])
        assert seen["smallest"] >= 10
        assert [seen[fault] for fault in ("cutOff", "overflow", "injected", "fetched")] == [0, 0, 0, 0]

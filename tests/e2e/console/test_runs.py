"""Each run's own page, and what insight has recorded."""

import re

from playwright.sync_api import expect

from harness import wait_for
from harness.pages import look, region, rows
from harness.runs import wait_for_runs, write_run


def test_each_run_has_its_own_address(operator, api, apps, script, page, visit):
    apps.create(**script("echo 'java.lang.IllegalStateException: the first'; exit 1"))
    wait_for_runs(api, 1)
    apps.edit(**script("echo the second; sleep 600"), executor={"memory": "2g"})
    apps.wait_for_state("pi", "RUNNING")
    address = f"/ns/{api.namespace}/app/pi"
    visit(address)
    page.get_by_role("link", name="This run").click()
    expect(page).to_have_url(re.compile("/run/pi-"))
    page.get_by_role("link", name="Logs").click()
    expect(region(page, "Log")).to_have_text("the second")
    apps.delete()
    expect(page.get_by_role("heading", name="Run 2 of pi")).to_be_visible()
    expect(page.locator(".title .state")).to_have_text("Stopped")
    expect(region(page, "What changed")).to_contain_text(re.compile("executor.memory: .* → "))

    page.get_by_role("link", name="Earlier run").click()
    expect(region(page, "Why")).to_contain_text("IllegalStateException: the first")
    expect(region(page, "Log")).to_contain_text("the first")
    expect(page.get_by_role("heading", name="Timeline")).to_be_visible()
    look(page, "run", phone=True)
    first = page.url
    page.get_by_role("link", name="pi", exact=True).first.click()
    page.set_viewport_size({"width": 390, "height": 760})
    expect(page.get_by_text("executor.memory: ")).to_be_visible()
    page.get_by_role("link", name="Run 1").click()
    expect(page).to_have_url(first)

    wait_for(lambda: not api.find("SparkApplication", "pi"))
    visit(f"{address}?tab=logs")
    expect(page.locator(".title .state")).to_have_text("Deleted")
    expect(page.locator(".bad")).to_have_count(0)
    write_run(api, "pi", 3, outcome="Failed", applicationUID="gone", log="a namesake's", ended=None)
    apps.create(suspend=True)
    expect(page.locator(".title .state")).to_have_text("Suspended")
    expect(page.get_by_text("No log")).to_be_visible()
    visit(f"/ns/{api.namespace}/run/pi-0123456789")
    expect(page.get_by_text("There is no record of this run")).to_be_visible()


def sized(core_seconds, cpu_seconds):
    """The fields of a run of an hour under insight, whose four executors were far too large."""
    gib_seconds = 4 * core_seconds
    return {
        "driver": {"cpu": "1", "memory": "1Gi", "heap": "640m"},
        "executor": {"cpu": "2", "memory": "8Gi", "heap": "7g"},
        "executors": {"total": 4, "gibSeconds": gib_seconds, "coreSeconds": core_seconds},
        "coreSeconds": core_seconds,
        "gibSeconds": gib_seconds,
        "prices": {"cpu": 0.04, "memory": 0.005, "currency": "EUR"},
        "cost": core_seconds / 3600 * 0.06,
        "used": {
            "tasks": 200,
            "taskSeconds": cpu_seconds,
            "slotSeconds": core_seconds,
            "cpuSeconds": cpu_seconds,
            "gibSeconds": 4 * cpu_seconds,
            "bytesRead": 3 << 30,
            "executor": {"heapMiB": 600, "residentMiB": 1024, "outsideHeapMiB": 500},
        },
    }


def colours(page):
    """Of the first chart's opaque pixels."""
    return page.locator("canvas").first.evaluate(
        """(canvas) => {
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          const found = new Set();
          for (let at = 0; at < data.length; at += 4)
            if (data[at + 3] === 255) found.add(data.slice(at, at + 3).join());
          return [...found];
        }"""
    )


def test_what_a_run_used_its_advice_and_the_most_wasteful_job(api, page, visit):
    numbers = {"tasks": 200, "medianSeconds": 2, "slowestSeconds": 130, "meanBytes": 1 << 20}
    skew = {"kind": "Skew", "stage": 3, "callSite": "join at etl.py:12", "seconds": 128}
    timeline = {"stepSeconds": 30, "slots": [4, 8, 8, 8, 8], "busy": [4, 8, 3, 1, 1]}
    found = {"findings": [skew | {"numbers": numbers}], "timeline": timeline}
    write_run(api, "idle", 1, labels={"team": "ml"}, **sized(36_000, 3600), **found)
    write_run(api, "busy", 1, labels={"team": "etl"}, **sized(72_000, 64_800))
    write_run(
        api,
        "blind-daily-export-of-orders-to-the-finance-warehouse",
        1,
        labels={"team": "etl"},
        coreSeconds=144_000,
    )

    visit(f"/usage?ns={api.namespace}")
    expect(rows(page, "Usage")).to_contain_text(["/idle", "/busy", "/blind"])
    expect(rows(page, "Usage").first).to_contain_text(re.compile(r"10.*1 \(10%\).*0\.60 EUR"))
    look(page, "usage-insight", phone=True)
    assert region(page, "Usage").evaluate("table => table.scrollWidth <= table.clientWidth")
    page.get_by_label("Order").select_option("size")
    expect(rows(page, "Usage")).to_contain_text(["/blind", "/busy", "/idle"])
    page.get_by_role("combobox", name="By").select_option("label")
    expect(rows(page, "Usage")).to_contain_text(["etl", "ml"])

    visit(f"/ns/{api.namespace}/job/idle")
    expect(region(page, "Advice")).to_contain_text("Set executor.memory to 1408m")
    page.get_by_role("link", name="Run 1").click()
    expect(rows(page, "Findings")).to_have_text([re.compile(r"Skew.*etl\.py:12.*2m 8s.*1 MiB")])
    expect(region(page, "Advice")).to_contain_text("one task took")
    expect(rows(page, "Used").filter(has_text="Executors' peak")).to_contain_text("1 GiB8 GiB")
    expect(page.get_by_role("img", name="They were busy 10% of the time")).to_be_visible()
    wait_for(lambda: {"52,87,213", "211,217,230"} <= set(colours(page)), "light bars")
    page.emulate_media(color_scheme="dark")
    wait_for(lambda: {"139,166,255", "58,67,88"} <= set(colours(page)), "dark bars")
    look(page, "run-insight", phone=True)

"""The list of applications."""

import re

from playwright.sync_api import expect

from harness import application
from harness.pages import look, region, rows
from harness.policies import apply_policy
from harness.runs import write_run


def test_the_list_is_live_says_what_went_wrong_and_filters(operator, api, apps, pods, page, visit):
    visit(f"/?ns={api.namespace}")
    expect(page.get_by_text("No applications yet")).to_be_visible()
    assert "token" not in page.url
    for name in ("orders", "churn-model", "clicks", "sessions"):
        apps.create(name, {"labels": {"team": "ml" if "model" in name else "etl"}})
        apps.wait_for_state(name, "SUBMITTED")
    pods.exit("orders-driver", 0)
    pods.exit("churn-model-driver", 137, "OOMKilled")
    pods.run("sessions-driver")
    listed = rows(page, "Applications")
    expect(listed).to_contain_text(["Out of memory", "Running", "Submitted", "Completed"])
    pods.stall("clicks-driver")
    attention = page.get_by_role("button", name="Need attention")
    expect(attention).to_contain_text("2")
    expect(listed.filter(has_text="clicks")).to_contain_text("cannot get the image docker.io/")
    look(page, "applications", phone=True)

    apps.create("plain")
    expect(listed).to_have_count(5)
    for selector, count in {
        "team=etl": 3,
        "team!=etl": 2,
        "constructor": 0,
        "!team": 1,
        "team in (ml, etl),team notin (ml)": 3,
        "team team==ml": 1,
    }.items():
        page.get_by_label("Labels").fill(selector)
        expect(listed).to_have_count(count)
    page.get_by_label("Labels").fill("team in (")
    expect(page.get_by_text("That is no label selector")).to_be_visible()
    page.get_by_label("Labels").fill("team=etl")
    page.get_by_label("Search").fill("SESS")
    page.reload()
    expect(listed).to_have_text([re.compile("sessions")])
    visit(f"/?ns={api.namespace}&q=churn")
    attention.click()
    expect(listed).to_have_text([re.compile("churn-model")])
    apps.delete("churn-model")
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_each_queue_has_a_panel_that_stays_as_it_was_left(operator, api, apps, page, visit):
    apply_policy(api, "day", selector={"matchLabels": {"at": "day"}}, queue={"applications": 1})
    apply_policy(api, "night", selector={"matchLabels": {"at": "night"}}, queue={"applications": 0})
    apps.create("backup", {"labels": {"at": "night"}})
    for number in range(3):
        apps.create(f"day-{number}", {"labels": {"at": "day"}})
    visit(f"/?ns={api.namespace}")
    expect(rows(page, "/night")).to_have_text([re.compile("backup")])
    expect(page.get_by_role("heading", name="/night")).to_contain_text("paused")
    expect(rows(page, "/day")).to_have_count(2)
    expect(page.get_by_role("heading", name="/day")).not_to_contain_text("paused")
    expect(rows(page, "Applications").filter(has_text="day-2")).to_contain_text("Place 2, waits")
    look(page, "queues", phone=True)
    page.get_by_role("heading", name="/night").click()
    for number in range(3, 8):
        apps.create(f"day-{number}", {"labels": {"at": "day"}})
    expect(rows(page, "/day")).to_have_count(7)
    expect(region(page, "/night")).to_have_count(0)

    visit(f"/ns/{api.namespace}/app/backup")
    page.get_by_role("button", name="Rerun").click()
    expect(page.get_by_role("dialog")).to_contain_text("Nothing has run yet. It starts")


def test_an_exception_is_found_and_back_returns_to_the_place(api, page, visit):
    api.create(application("threw"))
    state = {"state": "FAILED", "errorMessage": "driver container failed with ExitCode: 1"}
    status = {"applicationState": state, "driverInfo": {}, "submissionID": "threw-1"}
    api.patch_status("SparkApplication", "threw", status)
    write_run(api, "threw", 1, outcome="Failed", cause="Application", errors=["KeyError: 'day'"])
    for number in range(130):
        api.create(application(f"job-{number}"))
    visit(f"/?ns={api.namespace}&q=keyerror")
    listed = rows(page, "Applications")
    expect(listed).to_have_text([re.compile("threw.*KeyError: 'day'")])
    page.set_viewport_size({"width": 390, "height": 760})
    expect(listed.get_by_text(api.namespace)).to_be_visible()

    page.get_by_label("Search").fill("")
    page.get_by_role("button", name="Show more").click()
    link = listed.nth(110).get_by_role("link")
    link.focus()
    name, place = link.inner_text(), page.evaluate("scrollY")
    assert place > 1000
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    expect(page.get_by_role("main")).to_be_focused()
    assert page.evaluate("scrollY") == 0
    page.go_back()
    expect(page.get_by_role("link", name=name, exact=True)).to_be_focused()
    assert page.evaluate("scrollY") == place
    page.get_by_label("Namespace").fill("default")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("ns=default"))
    expect(page.get_by_label("Namespace")).to_be_focused()

import zipfile

import numpy as np
from playwright.sync_api import expect

from staffroom.core.workspace.job import Job
from tests.helpers import encoded

FIRST_BARS = np.s_[:460, :900]


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def select_first_row(tab, table=0):
    tab.get_by_test_id("stDataFrame").nth(table).click(position={"x": 16, "y": 52})


def test_files_come_in_together_and_a_page_is_removed_and_restored(tab, server, pixels):
    server.workspace.library.add_upload("hand.png", encoded(pixels[:20, :20], "PNG"), to_review=False)
    tab.goto("/progress")
    pages = [file(f"{number}.png", encoded(pixels[FIRST_BARS], "PNG", dpi=(number, number))) for number in (1, 2)]
    tab.locator("input[type=file]").set_input_files([*pages, file("3.png", pages[0]["buffer"]), file("4.pdf", b"?")])
    expect(tab.get_by_role("alert")).to_contain_text("4.pdf: not an image or PDF")
    expect(tab.get_by_text("was already here")).to_be_visible()
    expect(tab.get_by_role("gridcell", name="Not started", include_hidden=True)).to_have_count(2)
    expect(tab.get_by_text("You can review meanwhile")).to_have_count(0)
    select_first_row(tab)
    tab.get_by_role("button", name="Remove").click()
    expect(tab.get_by_text("0 of 1 page")).to_be_visible()
    tab.get_by_text("Removed pages (1)").click()
    tab.get_by_role("button", name="Restore all").click()
    expect(tab.get_by_text("0 of 2 pages")).to_be_visible()
    expect(tab.get_by_text("Removed pages")).to_have_count(0)
    tab.get_by_text("Pages added under Writers (1)").click()
    tab.get_by_role("button", name="Add all to the review").click()
    expect(tab.get_by_text("0 of 3 pages")).to_be_visible()


def test_labels_are_imported_and_exported(tab, server, blank_file):
    tab.goto("/exchange")
    table = b"file,label,x,y,width,height\nblank.png,flat,5,6,17,48\nblank.png,*custos*,50,6,17,48"
    tab.locator("input[type=file]").set_input_files([file("a.csv", table), file("blank.png", blank_file.read_bytes())])
    expect(tab.get_by_role("progressbar")).to_have_count(0)
    tab.get_by_role("button", name="Import", exact=True).click()
    expect(tab.get_by_text("Added or linked 1 verified box on 1 page")).to_be_visible()
    expect(tab.get_by_text("To make classes of the skipped names")).to_be_visible()
    tab.get_by_text("Make classes of unknown names", exact=True).click()
    tab.get_by_role("button", name="Import", exact=True).click()
    expect(tab.get_by_text("Added 1 class: *custos*.")).to_be_visible()
    server.workspace.classes.retire("*custos*")
    tab.get_by_role("button", name="Export", exact=True).click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download the zip").click()
    expect(tab.get_by_text("Added or linked 1 verified box on 1 page")).to_be_visible()
    assert {"partial/annotations.json", "partial/images/blank.png"} < set(
        zipfile.ZipFile(download.value.path()).namelist()
    )


def test_retraining_is_cancelled_then_outlives_its_tab_and_the_server_and_asks(tab, server, pixels):
    workspace, job = server.workspace, Job(server.workspace.folder)
    [page] = workspace.library.add_upload("verified.png", encoded(pixels[FIRST_BARS], "PNG"), to_review=False)
    workspace.find_symbols(page)
    workspace.labels.complete(page, "Anna")
    workspace.library.add_to_review([page])
    # This process stands in for the first run's, which would take seconds to start.
    with job.running() as report:
        tab.goto("/training")
        expect(tab.locator("[data-testid=stImage] img")).to_have_count(5)
        tab.get_by_role("button", name="Cancel").click()
        expect(tab.get_by_text("Cancelling")).to_be_visible()
        report.stage("Training", 0)
    expect(tab.get_by_text("The training was cancelled")).to_be_visible()

    tab.get_by_label("Minutes").fill("0.1")
    tab.get_by_role("button", name="Retrain").click()
    expect(tab.get_by_role("button", name="Cancel")).to_be_visible()
    context = tab.context
    tab.close()
    server.kill()
    server.start()
    tab = context.new_page()
    tab.goto("/training")
    expect(tab.locator(".st-key-curves .scatterlayer path").first).to_be_attached()
    expect(tab.get_by_text("too few complete pages to tell")).to_be_visible()
    model = job.state().model
    tab.get_by_role("button", name="Use the new model").click()
    expect(tab.get_by_text("too few complete pages to tell")).to_have_count(0)
    assert workspace.models.current().name == model

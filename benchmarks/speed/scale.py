"""A long PDF and a large gallery, each also at a tenth of the size. Give many PDFs, for pages of many sizes."""

from itertools import cycle

import numpy as np
import pypdfium2
from sqlalchemy import insert

import staffroom
from benchmarks.speed.dashboard import DONE, open_page, running
from benchmarks.speed.meter import command, report
from staffroom.core.workspace.storage import schema
from tests.browser.server import Server
from tests.helpers import encoded, scan_pdf


def measure(options, folder):
    scans = [each for each in options.scores if each.suffix == ".pdf"] or [
        scan_pdf(staffroom.read_page(options.scores[0]).pixels)
    ]
    for pages in (30, 300):
        book, sources = pypdfium2.PdfDocument.new(), cycle(scans)
        while len(book) < pages:
            source = pypdfium2.PdfDocument(next(sources))
            book.import_pages(source, list(range(min(len(source), pages - len(book)))))
        book.save(folder / "book.pdf")
        command(f"detect {pages} pages", "accidentals", "detect", folder / "book.pdf", "--json", first_line=True)
    _manuscript(folder / "book.pdf", options.scores[0], Server(folder / "manuscript"))
    for hands in (50, 500):
        print(f"{hands} hands, {10 * hands} pages")
        _gallery(hands, options.scores, Server(folder / str(hands)))


def _manuscript(book, known, server):
    def follow():
        tab.locator("input[type=file]").set_input_files(book)
        tab.locator(f"{DONE} .st-key-strip .main-svg").first.wait_for(timeout=900_000)

    server.workspace.hands.enrol("Known", server.workspace.library.add(known, to_review=False)[0])
    with running(server) as tab:
        open_page(tab, "/manuscript")
        report("dashboard: the hands of those pages", follow, 1, lambda: server.process.pid)


def _gallery(hands, scores, server):
    """The enrolled pages are stamps with made-up descriptors, which cost what real ones do."""
    workspace, random, encoder = server.workspace, np.random.default_rng(0), staffroom.Encoder()
    [query] = workspace.library.add(scores[0], to_review=False)
    length = len(workspace.hands.describe(query).descriptor)
    stamp = encoded(np.zeros((8, 8), np.uint8), "PNG")
    pages = [
        workspace.library.add_upload(f"{number}.png", stamp + b"\n" * number, to_review=False)[0]
        for number in range(10 * hands)
    ]
    styles = random.standard_normal((hands, length)).repeat(10, 0) + random.standard_normal((10 * hands, length))
    styles = (styles / np.linalg.norm(styles, axis=1, keepdims=True)).astype("<f4")
    rows = [
        {"page": page.id, "hand": f"Hand {number // 10}", "model": encoder.name, "descriptor": style.tobytes()}
        for number, (page, style) in enumerate(zip(pages, styles, strict=True))
    ]
    with workspace.database.writing() as connection:
        connection.execute(insert(schema.enrolments), rows)
    report("Python: open the gallery", workspace.hands.gallery)
    gallery = workspace.hands.gallery()
    report("Python: writer", lambda: gallery.identify(staffroom.read_page(scores[0])))
    command("identify", "writers", "identify", scores[0], "--workspace", workspace.folder)
    with running(server) as tab:
        for path in (f"/writers?page={query.id}", "/hands"):
            report(f"dashboard: open {path}", lambda path=path: open_page(tab, path), 3, lambda: server.process.pid)

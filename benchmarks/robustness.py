"""How much F1 the finder loses when pages are scanned badly.

Usage: python benchmarks/robustness.py MUSCIMA_DIR CVC_MUSCIMA_DIR [test|validation]
       python benchmarks/robustness.py --unlabelled FILE...

MUSCIMA++ is measured against its labels. An unlabelled file's first page is measured against its clean result.
"""

import sys
from pathlib import Path

import mishaps

from staffroom import detect_accidentals, read_page
from staffroom.core.accidentals.evaluation import compare
from staffroom.core.scores.datasets.muscima import find_labelled_muscima_pages

MISHAPS = {
    "clean": mishaps.untouched,
    "half the resolution": mishaps.scaled(0.5),
    "twice the resolution": mishaps.scaled(2),
    "skewed by 2 degrees": mishaps.turned(2),
    "skewed by -5 degrees": mishaps.turned(-5),
    "turned by 25 degrees": mishaps.turned(25),
    "sideways": mishaps.turned(90),
    "upside down": mishaps.turned(180),
    "turned by -130 degrees": mishaps.turned(-130),
    "pixels twice as high": mishaps.scaled(1, 0.5),
    "the same, not stated": mishaps.scaled(1, 0.5, stated=False),
    "uneven light, blur, noise, JPEG": mishaps.photographed,
    "dark border": mishaps.on_a_table(10),
    "grainy dark table": mishaps.on_a_table(70, 30),
    "speckled light table": mishaps.on_a_table(170, 50, 0.3),
    "curved": mishaps.curved(4),
    "blurred by 0.15 spaces": mishaps.out_of_focus(0.15),
    "blurred by 0.24 spaces": mishaps.out_of_focus(0.24),
    "shaken by 0.7 spaces": mishaps.shaken(0.7),
    "shaken by 0.7 spaces, level": mishaps.shaken(0.7, 0),
    "shaken by 0.7 spaces, upright": mishaps.shaken(0.7, 90),
    "shaken by 0.7 spaces in an arc": mishaps.swung(0.7),
    "a lens's disc of 0.6 spaces": mishaps.defocused(0.3),
    "blurred by 0.45 spaces": mishaps.out_of_focus(0.45),
}


def labelled(muscima, cvc_muscima, split="test"):
    for sheet in find_labelled_muscima_pages(Path(muscima), Path(cvc_muscima), split):
        page = sheet.labelled_pages()[0]
        yield 255 - page.ink, page.staff_space, page.symbols


def unlabelled(*files):
    for page in map(read_page, files):
        yield page.pixels, page.analyse().staff_space, detect_accidentals(page).symbols


def figures(pairs):
    return "  ".join(f"{measure} {value:.3f}" for measure, value in compare(pairs).items())


def main(pages, names=MISHAPS):
    for name in names:
        pairs, read = [], []
        for grey, space, symbols in pages:
            page, move = MISHAPS[name](grey, space)
            found = detect_accidentals(page)
            pairs.append((found.symbols, mishaps.moved(symbols, move)))
            read += [] if found.reason else pairs[-1:]
        print(f"{name:32}", figures(pairs), f"refused {len(pairs) - len(read)}", sep="  ", flush=True)
        if 0 < len(read) < len(pairs):
            print(f"{'  on the pages that were read':32}", figures(read), sep="  ", flush=True)


if __name__ == "__main__":
    main(list(unlabelled(*sys.argv[2:]) if sys.argv[1] == "--unlabelled" else labelled(*sys.argv[1:])))

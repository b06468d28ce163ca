"""Whether Debussy is a stranger before he is enrolled, is known from two other documents, and lends nobody his name.

Usage: python benchmarks/autographs.py DEBUSSY_DIR CVC_MUSCIMA_DIR OTHER_PAGES_DIR...

DEBUSSY_DIR has a subfolder for each document. Each is tried with the next two enrolled: among CVC-MUSCIMA's hands, and
as the only hand.
"""

import sys
from pathlib import Path

from staffroom import Encoder, Gallery, read_page, read_pages
from staffroom.core.files import files_under, subfolders
from staffroom.core.scores.material.muscima import find_sheets
from staffroom.core.scores.reader import SCORE_SUFFIXES
from staffroom.core.writers.gallery import Reference


def main(debussy, cvc_muscima, *others):
    encoder = Encoder()

    def described(folder):
        return [encoder.describe(page) for file in files_under(folder, SCORE_SUFFIXES) for page in read_pages(file)]

    def names(gallery, pages):
        return [gallery.judge(patches)[0].writer for patches in pages]

    sheets = find_sheets(Path(cvc_muscima))
    known = [Reference(str(each.writer), encoder.describe(read_page(each.with_staves)).descriptor) for each in sheets]
    documents = [described(folder) for folder in subfolders(debussy)]
    strangers = [patches for folder in others for patches in described(folder)]
    pages = [patches for document in documents for patches in document]
    print(f"Before enrolment, none of these: {names(Gallery(encoder, known), pages).count(None)} of {len(pages)}")
    for title, rivals in (("Among the other hands", known), ("As the only hand", [])):
        named, misnamed = 0, set()
        for number, document in enumerate(documents):
            enrolled = [patches for step in (1, 2) for patches in documents[(number + step) % len(documents)]]
            gallery = Gallery(encoder, [*rivals, *(Reference("Debussy", each.descriptor) for each in enrolled if each)])
            named += names(gallery, document).count("Debussy")
            misnamed |= {index for index, name in enumerate(names(gallery, strangers)) if name == "Debussy"}
        print(f"{title}: Debussy {named} of {len(pages)}; others so named: {len(misnamed)} of {len(strangers)}")


if __name__ == "__main__":
    main(*sys.argv[1:])

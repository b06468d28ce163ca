"""Smaller copies of the synthetic hands' pages, for tests that need not read whole ones."""

from PIL import Image

TWO_SHORT_STAVES = (0, 0, 1300, 572)


def write_small_hands(hands_folder, folder):
    """Fill `folder` with the files of the `hands_folder` fixture, each cut to the start of its first two staves."""
    for file in hands_folder.rglob("*.png"):
        (copy := folder / file.relative_to(hands_folder)).parent.mkdir(parents=True, exist_ok=True)
        with Image.open(file) as page:
            page.crop(TWO_SHORT_STAVES).save(copy)
    return folder

import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from staffroom import UnusableFileError, detect_accidentals, read_page, read_pages
from staffroom.core.accidentals.evaluation import compare
from staffroom.core.scores.io.images import MAX_PIXELS
from tests.helpers import encoded, pdf, scan_pdf


def converted(pixels, mode, kind, **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(buffer, kind, **options)
    return buffer.getvalue()


def turned(pixels, kind):
    exif = Image.Exif()
    exif[274] = 6
    return encoded(np.rot90(pixels), kind, exif=exif)


def tiff_of(*pages, **options):
    return encoded(pages[0], "TIFF", save_all=True, append_images=[Image.fromarray(p) for p in pages[1:]], **options)


LOSSLESS = {
    "page.png": lambda p: encoded(p, "PNG"),
    "ノート Ноты ü.PNG": lambda p: converted(p, "RGB", "PNG"),
    "named wrongly.pdf": lambda p: encoded(p, "PNG"),
    "page.BMP": lambda p: encoded(p, "BMP"),
    "page.webp": lambda p: encoded(p, "WEBP", lossless=True, method=0),
    "page.jp2": lambda p: encoded(p, "JPEG2000"),
    "palette.png": lambda p: converted(p, "P", "PNG"),
    "cmyk.tif": lambda p: converted(p, "CMYK", "TIFF"),
    "16 bits.tif": lambda p: encoded(p.astype(np.uint16) * 257, "TIFF"),
    "16 bits.png": lambda p: encoded(p.astype(np.uint16) * 257, "PNG"),
    "12 of 16 bits.tif": lambda p: encoded(p.astype(np.uint16) * 16, "TIFF"),
    "float.tif": lambda p: encoded((p / 255).astype(np.float32), "TIFF"),
    "ink as alpha.png": lambda p: encoded(np.dstack([0 * p, 0 * p, 0 * p, 255 - p]), "PNG"),
    "turned.png": lambda p: turned(p, "PNG"),
    "turned.tif": lambda p: turned(p, "TIFF"),
    "scan.PDF": scan_pdf,
    "scan at 437 dpi.pdf": lambda p: scan_pdf(p, 437),
    "scan in a form.pdf": lambda p: scan_pdf(p, 150, in_form=True),
    "turned.pdf": lambda p: scan_pdf(np.rot90(p), rotate=90),
}


@pytest.mark.parametrize("name", LOSSLESS)
def test_a_lossless_file_gives_the_same_pixels(name, pixels, tmp_path):
    (tmp_path / name).write_bytes(LOSSLESS[name](pixels))
    [page] = read_pages(tmp_path / name)
    np.testing.assert_array_equal(page.pixels, pixels)


LOSSY = {
    "cmyk.jpg": lambda p: converted(p, "CMYK", "JPEG"),
    "turned.jpg": lambda p: turned(p, "JPEG"),
    "group4.tif": lambda p: encoded(p > 150, "TIFF", compression="group4"),
    "white ink on nothing.png": lambda p: encoded(np.dstack([0 * p + 255] * 3 + [255 - p]), "PNG"),
    "turned.HEIC": lambda _: (Path(__file__).parents[2] / "fixtures" / "engraved-turned.heic").read_bytes(),
}


@pytest.mark.parametrize("name", LOSSY)
def test_a_lossy_file_gives_the_same_symbols(name, pixels, detection, tmp_path):
    (tmp_path / name).write_bytes(LOSSY[name](pixels))
    figures = compare([(detect_accidentals(read_page(tmp_path / name)).symbols, detection.symbols)])
    assert min(figures.values()) >= 0.98


def test_a_tiff_has_several_pages_and_a_phone_photo_one(tmp_path):
    first, second = np.zeros((20, 30), np.uint8), np.full((40, 10), 9, np.uint8)
    (tmp_path / "a.tif").write_bytes(tiff_of(first, second))
    (tmp_path / "a.jpg").write_bytes(encoded(first, "MPO", save_all=True, append_images=[Image.fromarray(second)]))
    assert [(page.number, page.width) for page in read_pages(tmp_path / "a.tif")] == [(1, 30), (2, 10)]
    assert [page.width for page in read_pages(tmp_path / "a.jpg")] == [30]


def test_a_long_pdf_gives_every_page_at_its_own_resolution(tmp_path):
    pages = [Image.new("L", (900, 700), 20 * shade) for shade in range(12)]
    pages[0].save(tmp_path / "a.pdf", save_all=True, append_images=pages[1:], resolution=150)
    seen = [(page.number, page.width, page.dpi, page.pixels[5, 5]) for page in read_pages(tmp_path / "a.pdf")]
    assert seen == [(shade + 1, 900, 150, 20 * shade) for shade in range(12)]


def test_a_pdf_without_a_scan_is_read_at_300_dpi(tmp_path):
    tree = b"<</Type/Pages/Kids[3 0 R]/Count 1>>"
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 144 72]>>"
    (tmp_path / "a.pdf").write_bytes(pdf([b"<</Type/Catalog/Pages 2 0 R>>", tree, page]))
    page = read_page(tmp_path / "a.pdf")
    assert (page.width, page.height, page.dpi) == (600, 300, 300)


def test_lines_drawn_over_a_coarse_picture_keep_their_detail(tmp_path):
    (tmp_path / "a.pdf").write_bytes(scan_pdf(np.full((800, 600), 240, np.uint8), 72, overlay=b" 0 0 m 1 1 l S" * 30))
    assert read_page(tmp_path / "a.pdf").dpi == 300


def png_claiming(width, height):
    """Only its header is that large, so decoding it would fail for another cause."""
    png = encoded(np.zeros((2, 2), np.uint8), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def test_pillows_own_limit_neither_refuses_a_page_nor_is_changed(tmp_path, monkeypatch):
    assert Image.MAX_IMAGE_PIXELS < MAX_PIXELS
    Image.new("L", (40, 30)).save(tmp_path / "page.tif")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert read_page(tmp_path / "page.tif").width == 40
    assert Image.MAX_IMAGE_PIXELS == 100


def half(content):
    return content[: len(content) // 2]


ENCRYPTION = b"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>" % (b"1" * 64, b"2" * 64)

UNUSABLE = {
    "empty.png": (lambda _: b"", "empty"),
    "words.jpg": (lambda _: b"Dear editor,", "not an image or PDF"),
    **{
        f"half.{kind}": (lambda p, kind=kind: half(encoded(p, kind)), "cut off")
        for kind in ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "JPEG2000")
    },
    "half.heic": (lambda p: half(LOSSY["turned.HEIC"](p)), "cut off"),
    "half.pdf": (lambda p: half(scan_pdf(p)), "cut off"),
    "second page missing.tif": (lambda p: half(tiff_of(p, p, p, compression="tiff_lzw")), "cut off"),
    "locked.pdf": (lambda p: scan_pdf(p, trailer=ENCRYPTION), "encrypted"),
    "201 megapixels.png": (lambda _: png_claiming(20100, 10000), "200 megapixels"),
    "900 megapixels.png": (lambda _: png_claiming(30000, 30000), "200 megapixels"),
    "huge.pdf": (lambda p: scan_pdf(p, claimed_size=(20100, 10000)), "200 megapixels"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_file_is_refused_with_its_name_and_the_cause(name, pixels, tmp_path):
    make, cause = UNUSABLE[name]
    (tmp_path / name).write_bytes(make(pixels))
    with pytest.raises(UnusableFileError) as refusal:
        list(read_pages(tmp_path / name))
    assert name in str(refusal.value)
    assert cause in refusal.value.cause


@given(st.sampled_from(["PNG", "JPEG", "TIFF", "BMP", "WEBP", "PDF"]), st.integers(0, 400), st.binary(max_size=6))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path_factory, kind, at, junk):
    content = encoded(np.eye(24, dtype=np.uint8) * 255, kind)
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content[:at] + junk + content[at + len(junk) :])
    try:
        outcomes = [page.pixels.ndim for page in read_pages(path)]
    except UnusableFileError as error:
        outcomes = [error.file]
    assert set(outcomes) in ({2}, {str(path)})

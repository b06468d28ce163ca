from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from staffroom import Finder, Page, detect_accidentals
from staffroom.core.accidentals.evaluation import compare
from staffroom.core.runtime import inference
from staffroom.core.scores.datasets.generated.engraving import engrave
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.sample_data.engraved import engraved_page


def assert_found(pixels, symbols, **options):
    figures = compare([(detect_accidentals(Page(pixels, **options)).symbols, symbols)])
    assert min(figures.values()) >= 0.98, figures


def moved(symbols, matrix, scale=1.0):
    def move(box):
        x, y = matrix @ [*box.centre, 1]
        return Box(x - box.width * scale / 2, y - box.height * scale / 2, box.width * scale, box.height * scale)

    return [replace(symbol, box=move(symbol.box)) for symbol in symbols]


@pytest.mark.parametrize(("seed", "staves"), [(1, True), (2, True), (3, False)])
def test_engraved_symbols_are_found_and_linked(seed, staves):
    page = engraved_page(seed, 12, staves=staves)
    assert_found(255 - page.ink, page.symbols)


def test_a_scale_in_whole_notes_is_music():
    notes = "".join(f"1{pitch}\n=\n" for pitch in ["c", "d", "e-", "f#", "g", "a-", "b", "cc"])
    page = next(engrave(f"**kern\n*clefG2\n*M4/4\n{notes}*-\n", {"adjustPageHeight": True}))
    assert_found(255 - page.ink, page.symbols)


def test_a_light_pattern_around_the_page_does_not_make_it_a_negative(pixels, engraved):
    cloth = np.full(np.add(pixels.shape, 1600), 20, np.uint8)
    for offset in range(6):
        cloth[offset::67] = cloth[:, offset::67] = 255
    cloth[800:-800, 800:-800] = pixels
    assert_found(cloth, moved(engraved.symbols, np.array([[1, 0, 800], [0, 1, 800]])))


def test_white_ink_on_black_gives_exactly_the_same_symbols(pixels, detection):
    assert detect_accidentals(Page(255 - pixels)).symbols == detection.symbols


@pytest.mark.parametrize("scale", [0.45, 2.0])
def test_the_resolution_does_not_matter(scale, pixels, engraved):
    scaled = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    assert_found(scaled, moved(engraved.symbols, scale * np.eye(2, 3), scale))


@pytest.mark.parametrize("degrees", [-4, 0.4, 2.5])
def test_boxes_lie_on_the_skewed_page(degrees, pixels, engraved):
    matrix = cv2.getRotationMatrix2D((pixels.shape[1] / 2, pixels.shape[0] / 2), degrees, 1)
    matrix[:, 2] += 150
    skewed = cv2.warpAffine(pixels, matrix, np.add(pixels.shape[::-1], 300).tolist(), borderValue=255)
    assert_found(skewed, moved(engraved.symbols, matrix))


def test_uneven_light_and_a_wide_dark_border_do_not_matter(pixels, engraved):
    lit = (pixels * 0.8 + 30) * np.linspace(0.4, 1, pixels.shape[1])
    framed = np.pad(lit, 500, constant_values=12) + np.random.default_rng(0).normal(0, 2, np.add(pixels.shape, 1000))
    assert_found(framed.clip(0, 255).astype(np.uint8), moved(engraved.symbols, np.array([[1, 0, 500], [0, 1, 500]])))


def test_a_page_cut_into_bands_gives_the_same_symbols(pixels, detection, monkeypatch):
    monkeypatch.setattr(inference, "_BAND_PIXELS", 1)
    assert set(compare([(detect_accidentals(Page(pixels)).symbols, detection.symbols)]).values()) == {1}


def test_the_half_precision_of_fast_hardware_gives_the_symbols_of_full_precision(pixels, monkeypatch):
    finder, page, found = Finder(device="cpu"), Page(pixels[:240, :700].copy()), []
    page.analyse()
    for halved in (False, True):
        monkeypatch.setattr(inference, "mixed_precision", lambda _, on=halved: torch.autocast("cpu", enabled=on))
        found.append(finder.detect(page).symbols)
    assert found[0] != found[1], "the scores should differ by rounding"
    assert set(compare([found]).values()) == {1}


@pytest.mark.skipif(not torch.accelerator.is_available(), reason="the default device is the processor itself")
def test_the_cpu_agrees_with_the_default_device(pixels, detection):
    assert set(compare([(Finder(device="cpu").detect(Page(pixels)).symbols, detection.symbols)]).values()) == {1}


def test_a_detection_becomes_a_frame_and_a_figure(detection):
    assert detection.to_frame()["label"].tolist() == [symbol.label for symbol in detection.symbols]
    assert {"note head", "sharp"} <= {trace.name for trace in detection.figure().data}


def test_the_figures_count_wrong_classes_and_wrong_links():
    heads = [Symbol(number, "note_head", Box(50, 20 * number, 10, 10)) for number in (0, 1)]
    first, second = (Symbol(2 + number, "sharp", Box(30, 40 * number, 10, 30), note_head=number) for number in (0, 1))
    found = [*heads, replace(first, note_head=1), replace(second, label="flat")]
    assert compare([(found, [*heads, first, second])]) == {"accidental_f1": 0.5, "note_head_f1": 1, "right_links": 0}

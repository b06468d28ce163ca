"""What happens to pages between the shelf and the file.

Each mishap takes a grey page and its staff space. It gives the new `Page`, and a function that moves points onto it.
"""

from dataclasses import replace

import cv2
import numpy as np

from staffroom import Page
from staffroom.core.scores.symbols import Box


def moved(symbols, move):
    """Each symbol with the box around its moved box."""

    def box(x, y, width, height):
        corners = move(np.array([(x, y), (x + width, y), (x, y + height), (x + width, y + height)], float))
        return Box(*corners.min(0), *np.ptp(corners, axis=0))

    return [replace(symbol, box=box(*symbol.box)) for symbol in symbols]


def untouched(grey, _):
    return Page(grey), lambda points: points


def scaled(across, down=None, stated=True):
    """With `stated`, the file says what shape its pixels have."""

    def scale(grey, _):
        factors, how = np.array([across, down or across]), cv2.INTER_AREA if across <= 1 else cv2.INTER_CUBIC
        pixels = cv2.resize(grey, None, fx=factors[0], fy=factors[1], interpolation=how)
        return Page(pixels, pixel_aspect=factors[0] / factors[1] if stated else 1), lambda points: points * factors

    return scale


def turned(degrees):
    """Clockwise."""

    def turn(grey, _):
        size, matrix = np.array(grey.shape[::-1]), cv2.getRotationMatrix2D((0, 0), -degrees, 1).round(12)
        new_size = np.rint(np.abs(matrix[:, :2]) @ size).astype(int)
        matrix[:, 2] = (new_size - 1 - matrix[:, :2] @ (size - 1)) / 2
        pixels = cv2.warpAffine(
            grey, matrix, new_size.tolist(), flags=cv2.INTER_CUBIC, borderValue=int(np.median(grey))
        )
        return Page(pixels), lambda points: (points - 0.5) @ matrix[:, :2].T + matrix[:, 2] + 0.5

    return turn


def _as_jpeg(brightness, grain):
    noisy = brightness + np.random.default_rng(0).normal(0, grain, brightness.shape)
    jpeg = cv2.imencode(".jpg", noisy.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 60])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)


def photographed(grey, space):
    light = np.linspace(0.45, 1, grey.shape[1]) * np.linspace(1, 0.8, grey.shape[0])[:, None]
    return untouched(_as_jpeg((cv2.GaussianBlur(grey, (0, 0), 1.2) * 0.7 + 50) * light, 4), space)


def on_a_table(shade, contrast=0, grain=0.1):
    """`contrast` is the deviation of the table's shade, and `grain` the size of its specks in staff spaces."""

    def lay(grey, space):
        margin = round(14 * space)
        noise = np.random.default_rng(0).standard_normal(np.add(grey.shape, 2 * margin), np.float32)
        specks = cv2.GaussianBlur(noise, (0, 0), grain * space)
        table = shade + contrast * specks / specks.std()
        table[margin:-margin, margin:-margin] = 0.9 * grey
        return Page(table.clip(0, 255).astype(np.uint8)), lambda points: points + margin

    return lay


def out_of_focus(deviation):
    """`deviation` is in staff spaces."""
    return lambda grey, space: untouched(_as_jpeg(cv2.GaussianBlur(grey, (0, 0), deviation * space), 2), space)


def shaken(length, degrees=40):
    """`length` is in staff spaces."""

    def shake(grey, space):
        radius = round(length * space / 2)
        way = np.rint(radius * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])).astype(int)
        path = cv2.line(np.zeros((2 * radius + 1,) * 2, np.float32), radius - way, radius + way, 1)
        return untouched(_as_jpeg(cv2.filter2D(grey, -1, path / path.sum()), 2), space)

    return shake


def _through_a_lens(grey, kernel):
    """As a camera sees it: light is mixed before the gamma is applied, the ink is not black, and there is grain."""
    light = ((40 + 0.7 * grey.astype(np.float32)) / 255) ** 2.2
    return _as_jpeg(255 * cv2.filter2D(light, -1, kernel / kernel.sum()) ** (1 / 2.2), 4)


def defocused(radius):
    """A lens that draws each point as a disc. `radius` is in staff spaces."""

    def defocus(grey, space):
        reach = int(radius * space) + 1
        distance = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1])
        return untouched(_through_a_lens(grey, (radius * space + 0.5 - distance).clip(0, 1)), space)

    return defocus


def swung(length):
    """A shake along a quarter circle, through a slightly soft lens. `length` is in staff spaces."""

    def swing(grey, space):
        angles, reach = np.linspace(0.3, 0.3 + np.pi / 2, 200), round(length * space)
        arc = 2 * length * space / np.pi * np.array([np.cos(angles), np.sin(angles)])
        path = np.zeros((2 * reach + 1,) * 2)
        np.add.at(path, tuple(np.rint(arc - arc.mean(1, keepdims=True)).astype(int) + reach), 1)
        return untouched(_through_a_lens(grey, cv2.GaussianBlur(path, (0, 0), 0.04 * space)), space)

    return swing


def curved(sag):
    """As in an open book: at the right, the top sinks by `sag` staff spaces and the foot rises by as many."""

    def bend(grey, space):
        height, width = grey.shape

        def squeeze(x):
            return 1 - 2 * sag * space / height * (x / width) ** 3

        y, x = np.indices(grey.shape, np.float32)
        source = (height / 2 + (y - height / 2) / squeeze(x)).astype(np.float32)
        pixels = cv2.remap(grey, x, source, cv2.INTER_CUBIC, borderValue=255)
        return Page(pixels), lambda at: np.column_stack(
            [at[:, 0], height / 2 + (at[:, 1] - height / 2) * squeeze(at[:, 0])]
        )

    return bend


def over_a_copy(size):
    """The page, with a copy of another size below it. Only the page's own points are moved."""

    def stack(grey, space):
        copy = scaled(size)(grey, space)[0].pixels
        width = max(grey.shape[1], copy.shape[1])
        padded = [np.pad(each, [(0, 0), (0, width - each.shape[1])], constant_values=255) for each in (grey, copy)]
        return untouched(np.vstack(padded), space)

    return stack

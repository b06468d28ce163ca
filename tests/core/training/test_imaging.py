import cv2
import numpy as np
import pytest
import torch

from staffroom.core.training.imaging import blur, opening, warp

PAGE = np.random.default_rng(0).integers(256, size=(60, 90), dtype=np.uint8)
IMAGES = torch.from_numpy(np.float32([PAGE, PAGE[::-1]]))[:, None]


def test_each_page_is_warped_by_its_own_matrix_with_paper_around_it():
    pages = [PAGE, PAGE[:20, :30], PAGE, PAGE[:0]]
    matrices = np.array(
        [[[1.3, 0.2, -40], [-0.1, 0.9, -9]], [[-0.5, 0, 25], [0, 0.5, 4]], [[1, 0, 500], [0, 1, -300]], np.eye(2, 3)]
    )
    crops = warp([torch.from_numpy(page) for page in pages], matrices, (32, 24), torch.device("cpu"))[:, 0].numpy()
    for page, matrix, crop in zip(pages[:2], matrices, crops, strict=False):
        # OpenCV puts pixel centres at whole numbers.
        matrix[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
        assert crop == pytest.approx(cv2.warpAffine(np.float32(page), matrix, (32, 24)), abs=8)
    assert not crops[2:].any()


def test_each_image_is_blurred_by_its_own_gaussian():
    for image, blurred, deviation in zip(IMAGES, blur(IMAGES, np.array([0.6, 1.5]), 3), (0.6, 1.5), strict=True):
        assert blurred[0].numpy() == pytest.approx(cv2.GaussianBlur(image[0].numpy(), (7, 7), deviation), abs=1e-3)


@pytest.mark.parametrize("axis", [2, 3])
def test_an_opening_keeps_only_what_is_long_enough(axis):
    lines = torch.zeros(1, 1, 20, 20)
    lines[0, 0, 5:12, 3], lines[0, 0, 5:11, 9] = 1, 1
    opened = opening(lines.transpose(2, axis), 7, axis).transpose(2, axis)
    assert opened[0, 0].nonzero().tolist() == [[row, 3] for row in range(5, 12)]

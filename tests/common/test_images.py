import io

import cv2
import numpy as np
import pytest
from PIL import Image

from paddlemine.common.errors import InputError
from paddlemine.common.images import ORIENTATION, decode_image

PIXELS = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (121, 163, 3), np.uint8), (3, 3), 0)


def jpeg(mode="RGB", tag=1, **options):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ORIENTATION] = tag
    Image.fromarray(PIXELS).convert(mode).save(file, "JPEG", exif=exif, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(jpeg(), id="plain"),
        pytest.param(jpeg(subsampling=0), id="4:4:4"),
        pytest.param(jpeg(subsampling=1), id="4:2:2"),
        pytest.param(jpeg(progressive=True), id="progressive"),
        pytest.param(jpeg("L"), id="grey"),
        pytest.param(jpeg("CMYK"), id="CMYK"),
        pytest.param(jpeg(tag=6), id="turned"),
        pytest.param(jpeg() + b"a camera's trailer", id="trailer"),
        pytest.param(jpeg()[:-2] + b"\0" * 40 + b"\xff\xd9", id="padded"),
    ],
)
def test_a_jpeg_gives_the_pixels_that_the_toolkits_train_on(content):
    expected = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
    frame = decode_image(content, "a.jpg")
    assert np.array_equal(frame, expected)
    assert frame.flags.writeable


@pytest.mark.parametrize("tag", [1, 6])
@pytest.mark.parametrize("ending", [b"", b"\xff\xd9"])
def test_a_jpeg_with_its_lower_part_missing_is_refused_and_not_filled_with_grey(tag, ending):
    whole = jpeg(tag=tag)
    with pytest.raises(InputError, match="truncated"):
        decode_image(whole[: len(whole) * 2 // 3] + ending, "a.jpg")

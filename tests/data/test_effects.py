import cv2
import numpy as np
import pytest

from paddlemine.common.errors import InputError
from paddlemine.data.effects import EFFECTS, HELD_OUT, MineEffects, stressed
from paddlemine.data.scenes import scenes_of
from paddlemine.toolkit.config import find_config, read_config, shipped_names

FRAME = scenes_of("belt").scene(3)[0]
FRAME.setflags(write=False)  # trainers cache their frames, so no effect may draw on one
NONE = dict.fromkeys(EFFECTS, 0)


def change(first, second):
    return cv2.absdiff(first, second).mean()


@pytest.mark.parametrize("name", EFFECTS)
def test_an_effect_repeats_and_grows_with_its_strength(name):
    assert (stressed(FRAME, name, 1) == stressed(FRAME, name, 1)).all()
    assert name == "compression" or (stressed(FRAME, name, 1) != stressed(FRAME, name, 2)).any()
    none, half, full = (change(EFFECTS[name](FRAME, s, np.random.default_rng(0)), FRAME) for s in (0, 0.5, 1))
    assert none < half < full and none < 1.5 < full


@pytest.mark.parametrize("name", EFFECTS)
def test_an_effect_means_the_same_at_any_size(name):
    def seen(width, height):
        frame = cv2.resize(FRAME, (width, height), interpolation=cv2.INTER_AREA)
        both = (frame, stressed(frame, name, 0))
        return [cv2.resize(each, (128, 72), interpolation=cv2.INTER_AREA) for each in both]

    small, large = seen(384, 216), seen(1920, 1080)
    assert change(*small) == pytest.approx(change(*large), rel=0.2)


@pytest.mark.parametrize("name", EFFECTS)
@pytest.mark.parametrize("size_hw", [(1, 1), (1, 300), (300, 2), (33, 47)])
def test_an_effect_takes_any_shape(name, size_hw):
    for strength in (0, 2):
        out = EFFECTS[name](np.full((*size_hw, 3), 90, np.uint8), strength, np.random.default_rng(0))
        assert out.shape == (*size_hw, 3) and out.dtype == np.uint8


@pytest.mark.parametrize(
    ("name", "mean", "moved"),
    [
        ("dust", 142.3, 44.3),
        ("glare", 153.1, 33.1),
        ("dirty_lens", 107.3, 26.0),
        ("motion_blur", 120.0, 37.3),
        ("darkness", 36.0, 83.9),
        ("compression", 120.0, 31.5),
    ],
)
def test_the_stress_severities_stay_as_released(name, mean, moved):
    """Users compare their scores over the years."""
    y, x = np.mgrid[:360, :480]
    board = np.dstack([(x // side + y // side) % 2 * 160 + 40 for side in (7, 19, 45)]).astype(np.uint8)
    out = stressed(board, name, 0)
    assert (out.mean(), change(out, board)) == pytest.approx((mean, moved), rel=0.02)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_the_transform_takes_rgb_and_keeps_its_type(dtype):
    out = MineEffects(**NONE | {"dust": 1})(np.full((40, 60, 3), 20, dtype))
    red, _, blue = out.mean((0, 1))
    assert out.dtype == dtype and red > blue > 25  # dust is brownish


def test_the_transform_does_not_wrap_levels_that_a_stock_transform_pushed_past_white():
    assert MineEffects(**NONE | {"motion_blur": 1})(np.full((40, 60, 3), 260, np.float32)).min() == 255


def test_the_transform_keeps_to_its_chance_and_the_runs_seed():
    def means():
        np.random.seed(0)
        return np.array([MineEffects(**NONE | {"darkness": 0.3})(FRAME[:8, :8]).mean() for _ in range(200)])

    assert (means() == means()).all()
    assert (means() != FRAME[:8, :8].mean()).mean() == pytest.approx(0.3, abs=0.08)


@pytest.mark.parametrize("options", [{"fog": 0.1}, {"dust": 10}, {"strength": 1}, {"strength": [0, 3]}])
def test_a_wrong_key_is_named(options):
    with pytest.raises(InputError, match=f"MineEffects.*{next(iter(options))}"):
        MineEffects.of(options)


def test_no_shipped_config_trains_on_a_held_out_effect():
    assert len(HELD_OUT) >= 2 and not any(getattr(MineEffects(), name) for name in HELD_OUT)
    for config in shipped_names():
        assert not any(name in str(read_config(find_config(config))) for name in HELD_OUT), config

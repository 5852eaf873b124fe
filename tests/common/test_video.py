import av
import numpy as np
import pytest
from av.video.reformatter import Colorspace

from paddlemine.common.video import VideoReader, VideoWriter

COLOURS = [(0, 0, 255), (0, 255, 0), (255, 0, 0), (30, 140, 220), (0, 0, 0), (255, 255, 255)]


@pytest.mark.filterwarnings("error::DeprecationWarning")
@pytest.mark.parametrize("size_hw", [(48, 64), (47, 61), (720, 1280)])
def test_colours_survive_writing_and_reading_and_a_change_of_size(tmp_path, size_hw):
    with VideoWriter(tmp_path / "a.mp4", 10) as writer:
        for index, colour in enumerate(COLOURS):
            writer.write(index / 10, np.full((*(size_hw if index < 4 else (30, 50)), 3), colour, np.uint8))
    frames = [frame for _, frame in VideoReader(tmp_path / "a.mp4")]
    assert {frame.shape[:2] for frame in frames} == {tuple(side + side % 2 for side in size_hw)}
    assert np.abs(np.mean(frames, (1, 2)) - COLOURS).max() < 5
    with av.open(tmp_path / "a.mp4") as video:
        assert next(video.decode(video=0)).colorspace == Colorspace.ITU601


def test_frames_that_were_read_do_not_share_their_pixels(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", 10) as writer:
        for index in range(2):
            writer.write(index / 10, np.zeros((48, 64, 3), np.uint8))
    (_, first), (_, second) = VideoReader(tmp_path / "a.mp4")
    assert not np.shares_memory(first, second)

"""The papers' blocks, one a file, in plain Paddle. Attention blocks take `channels` first, so they swap by name."""

from paddlemine.common.machine import tune_paddle

tune_paddle()

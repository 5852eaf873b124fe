"""Losses that a PaddleSeg config can name."""

from paddleseg.cvlibs import manager

from paddlemine.seg.losses.balanced import BalancedLoss
from paddlemine.seg.losses.detail import DetailLoss

manager.LOSSES.add_component([BalancedLoss, DetailLoss])

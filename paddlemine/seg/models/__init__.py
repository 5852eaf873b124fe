"""The segmenters, and the blocks that a PaddleSeg config can name by `type`."""

from paddleseg.cvlibs import manager

from paddlemine.nn.attention import NAMES, attention_block
from paddlemine.nn.fapp import FAPP
from paddlemine.nn.ffm import FFM
from paddlemine.nn.lmuafd import LMUAFD
from paddlemine.nn.pconv import PConv
from paddlemine.nn.rcl import RCL
from paddlemine.nn.resnet import EdgeResNet, SlimResNet
from paddlemine.seg.models.attended import AttendedBackbone
from paddlemine.seg.models.belt import BeltSeg
from paddlemine.seg.models.coalrock import RCLUNet
from paddlemine.seg.models.efficientnet import EfficientNetB0
from paddlemine.seg.models.track import TrackSeg

manager.MODELS.add_component([BeltSeg, TrackSeg, RCLUNet])
manager.MODELS.add_component([*map(attention_block, NAMES), FAPP, FFM, LMUAFD, PConv, RCL])
manager.BACKBONES.add_component([EdgeResNet, SlimResNet, AttendedBackbone, EfficientNetB0])

# PaddleDetection's YOLOX-tiny.
_BASE_: [yolox_m.yml]
pretrain_weights: https://paddledet.bj.bcebos.com/models/yolox_tiny_300e_coco.pdparams

CSPDarkNet: {depth_mult: 0.33, width_mult: 0.375}
YOLOCSPPAN: {depth_mult: 0.33}
YOLOXHead: {width_mult: 0.375}
TrainReader: {batch_size: 16}

# PaddleSeg's PP-LiteSeg, with the paper's schedule.
_base_: ../paper.yml

model:
  _inherited_: false
  type: PPLiteSeg
  backbone:
    type: STDC2
    pretrained: https://paddleseg.bj.bcebos.com/dygraph/cityscapes/pp_liteseg_stdc2_cityscapes_1024x512_scale0.5_160k/model.pdparams

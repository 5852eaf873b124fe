# The conveyor-belt paper's network and schedule: PP-LiteSeg on STDC2, with FAPP and LMUAFD.
_base_: ../_seg.yml

iters: 10000

model:
  type: BeltSeg
  backbone: {type: STDC2}
  fapp: true
  pconv: true
  # Plain PP-LiteSeg trained on Cityscapes. Only its encoder is loaded.
  encoder_weights: https://paddleseg.bj.bcebos.com/dygraph/cityscapes/pp_liteseg_stdc2_cityscapes_1024x512_scale0.5_160k/model.pdparams

loss:
  types: [{type: OhemCrossEntropyLoss, thresh: 0.7}]  # `train` sets min_kept to a sixteenth of a batch's pixels
  coef: [1, 1, 1]

lr_scheduler: {warmup_iters: 200, warmup_start_lr: 1.0e-5}

# The track paper's network: STDC1 with FAM and FFM. Its schedule is unknown, so this is STDC's, shortened.
_base_: ../_seg.yml

iters: 10000

model:
  type: TrackSeg
  backbone: {type: STDC1}
  fam: true
  ffm: true
  slim: true
  encoder_weights: https://bj.bcebos.com/paddleseg/dygraph/PP_STDCNet1.tar.gz  # ImageNet

loss:
  types:
    - {type: OhemCrossEntropyLoss}
    - {type: OhemCrossEntropyLoss}
    - {type: OhemCrossEntropyLoss}
    - {type: DetailLoss, ssim_weight: 1.0}
  coef: [1, 1, 1, 1]

optimizer: {weight_decay: 4.0e-5}

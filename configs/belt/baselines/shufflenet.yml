# ShuffleNetV2. The paper names no decoder, so this is PaddleSeg's for mobile backbones.
_base_: ../paper.yml

model:
  _inherited_: false
  type: MobileSeg
  backbone:
    type: ShuffleNetV2_x1_0
    pretrained: https://paddle-imagenet-models-name.bj.bcebos.com/dygraph/ShuffleNetV2_x1_0_pretrained.pdparams

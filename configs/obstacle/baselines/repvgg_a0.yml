# obstacle/paper on PaddleClas's RepVGG-A0.
_BASE_: [resnet50.yml]
pretrain_weights: https://paddle-imagenet-models-name.bj.bcebos.com/dygraph/RepVGG_A0_pretrained.pdparams

AttendedBackbone: {body: RepVGGA0}

# What `paddlemine ablate track` trains, with the figures of Ma et al., 2023.
format: 1

ablation:
  rows:
    a_baseline: {title: STDC, config: track/ablation/a_baseline, paper: {score: 92.88, parameters_m: 8.25}}
    b_fam: {title: With FAM, config: track/ablation/b_fam, reference: a_baseline, paper: {score: 93.74, parameters_m: 8.25}}
    c_ffm:
      title: With FFM and the slim context path
      config: track/ablation/c_ffm
      reference: a_baseline
      paper: {score: 93.21, parameters_m: 6.74}
    d_all:
      title: With all three, the paper's network
      config: track/ablation/d_all
      reference: a_baseline
      paper: {score: 95.88, parameters_m: 6.74}
    no_transfer: {title: All three from random weights, config: track/ablation/d_all, start: random}
    transfer: {title: All three from a pretrained encoder, config: track/ablation/d_all, start: pretrained, reference: no_transfer}
  notes:
    - The paper's table lost its tick marks, so its figures for FAM and FFM may be the other way round. It has no transfer rows.

baselines:
  rows:
    paper: {title: The paper's network, config: track/paper, paper: {score: 95.88, accuracy: 99.46, parameters_m: 6.74, fps: 37.8}}
    enet:
      title: ENet
      config: track/baselines/enet
      reference: paper
      paper: {score: 75.84, accuracy: 95.96, parameters_m: 0.35, fps: 23.3}
    segnet:
      title: SegNet
      config: track/baselines/segnet
      reference: paper
      paper: {score: 84.31, accuracy: 97.53, parameters_m: 29.61, fps: 17.6}
    deeplabv3p:
      title: DeepLabV3+ on ResNet18
      config: track/baselines/deeplabv3p
      reference: paper
      paper: {score: 90.72, accuracy: 98.61, parameters_m: 12.38, fps: 9.2}
    bisenetv2:
      title: BiSeNetV2
      config: track/baselines/bisenetv2
      reference: paper
      paper: {score: 82.10, accuracy: 97.3, parameters_m: 2.32, fps: 31.3}
    sfnet:
      title: SFNet on ResNet18
      config: track/baselines/sfnet
      reference: paper
      paper: {score: 94.27, accuracy: 99.25, parameters_m: 13.8, fps: 26.6}
    stdcseg:
      title: STDCSeg on STDC1
      config: track/baselines/stdcseg
      reference: paper
      paper: {score: 92.88, accuracy: 99.12, parameters_m: 8.25, fps: 32.3}
    bisenetv1: {title: "BiSeNet on ResNet18, the nearest to Zhou and Zheng's", config: track/baselines/bisenetv1, reference: paper}
  lacking:
    - title: Zhou and Zheng's improved BiSeNet
      why: PaddleSeg has only the original
      paper: {score: 87.19, accuracy: 97.89, parameters_m: 4.89, fps: 30.7}

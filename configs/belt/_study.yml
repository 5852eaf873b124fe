# What `paddlemine ablate belt` trains. The paper's tables were not available: its figures come from its text.
format: 1

ablation:
  rows:
    a_baseline: {title: PP-LiteSeg, config: belt/ablation/a_baseline, paper: {score: 88.37, accuracy: 98.79}}
    b_fapp: {title: With FAPP, config: belt/ablation/b_fapp, reference: a_baseline}
    c_lmuafd: {title: With LMUAFD, config: belt/ablation/c_lmuafd, reference: a_baseline}
    d_both:
      title: With both, the paper's network
      config: belt/ablation/d_both
      reference: a_baseline
      paper: {score: 90.4, accuracy: 99.2}
    no_transfer: {title: Both from random weights, config: belt/ablation/d_both, start: random}
    transfer: {title: Both from a pretrained encoder, config: belt/ablation/d_both, start: pretrained, reference: no_transfer}
  notes:
    - The paper's figures for PP-LiteSeg are derived from its stated gains. For transfer it gives +12.9 points at 2,000 steps.

baselines:
  rows:
    paper: {title: The paper's network, config: belt/paper, paper: {score: 90.4, accuracy: 99.2}}
    ppliteseg: {title: PP-LiteSeg on STDC2, config: belt/baselines/ppliteseg, reference: paper, paper: {score: 88.37, accuracy: 98.79}}
    deeplabv3: {title: DeepLabV3 on ResNet50, config: belt/baselines/deeplabv3, reference: paper, paper: {accuracy: 95.54}}
    unet: {title: U-Net, config: belt/baselines/unet, reference: paper, paper: {accuracy: 94.34}}
    efficientnet: {title: MobileSeg on EfficientNet-B0, config: belt/baselines/efficientnet, reference: paper, paper: {accuracy: 97.78}}
    shufflenet: {title: MobileSeg on ShuffleNetV2, config: belt/baselines/shufflenet, reference: paper, paper: {accuracy: 98.59}}
    mobilenetv3: {title: MobileSeg on MobileNetV3, config: belt/baselines/mobilenetv3, reference: paper, paper: {accuracy: 98.30}}
  notes:
    - The paper's figures for the other models are derived from its stated gains. It names no decoder for the three backbones.

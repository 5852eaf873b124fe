# What `paddlemine ablate flow` trains, after Zhu et al., 2023.
format: 1

ablation:
  rows:
    no_attention: {title: ResNet18, config: flow/ablation/no_attention}
    cfca: {title: "With CFCA {3, 5, 7} after stages 3 and 4, the paper's network", config: flow/paper, reference: no_attention}
    se: {title: With SE, config: flow/ablation/se, reference: no_attention}
    eca: {title: "With ECA, which is CFCA {3}", config: flow/ablation/eca, reference: no_attention}
    eca7: {title: "With ECA of 7 taps, which CFCA folds into", config: flow/ablation/eca7, reference: cfca}
    kernels_3_5: {title: "CFCA {3, 5}", config: flow/ablation/kernels_3_5, reference: cfca}
    kernels_3_5_7_9: {title: "CFCA {3, 5, 7, 9}", config: flow/ablation/kernels_3_5_7_9, reference: cfca}
    stage_3: {title: CFCA after stage 3 alone, config: flow/ablation/stage_3, reference: cfca}
    stage_4: {title: CFCA after stage 4 alone, config: flow/ablation/stage_4, reference: cfca}
    no_transfer: {title: The paper's network from random weights, config: flow/paper, start: random}
    transfer: {title: The paper's network from a pretrained body, config: flow/paper, start: pretrained, reference: no_transfer}
  notes:
    - &gain The paper's tables were not available. Its text gives CFCA +1.6 points over ResNet18.

baselines:
  rows:
    paper: {title: The paper's network, config: flow/paper}
    resnet18: {title: PaddleClas's ResNet18, config: flow/baselines/resnet18, reference: paper}
    se: {title: ResNet18 with SE after stages 3 and 4, config: flow/ablation/se, reference: paper}
    eca: {title: ResNet18 with ECA after stages 3 and 4, config: flow/ablation/eca, reference: paper}
    se_resnet18: {title: "PaddleClas's SE-ResNet18, with SE in every block", config: flow/baselines/se_resnet18, reference: paper}
  notes: [*gain]

# What `paddlemine ablate coalrock` trains, with the figures of Zhao, Zhao and Xu.
format: 1

ablation:
  rows:
    a_baseline: {title: U-Net, config: coalrock/ablation/a_baseline, paper: &unet {score: 80.93, accuracy: 87.91}}
    b_rcl: {title: With recurrent convolutions, config: coalrock/ablation/b_rcl, reference: a_baseline}
    c_cbam: {title: With CBAM, config: coalrock/ablation/c_cbam, reference: a_baseline}
    d_both:
      title: With both, the paper's network
      config: coalrock/ablation/d_both
      reference: a_baseline
      paper: &both {score: 82.61, accuracy: 90.11}
    no_transfer: {title: Both from random weights, config: coalrock/ablation/d_both, start: random}
    transfer: {title: Both from a pretrained encoder, config: coalrock/ablation/d_both, start: pretrained, reference: no_transfer}
  notes:
    - &means The paper's figures are means over four test images.
    - The paper has no transfer rows, and no published weights fit this network.

baselines:
  rows:
    paper: {title: The paper's network, config: coalrock/paper, paper: *both}
    plain: {title: U-Net of the same width, config: coalrock/ablation/a_baseline, reference: paper, paper: *unet}
    unet: {title: "PaddleSeg's U-Net, a smaller variant", config: coalrock/baselines/unet, reference: paper}
  notes: [*means]

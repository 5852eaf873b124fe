# The paper's baseline. Its `augment` and `balance` rows are this network on the output of `paddlemine data balance`,
# with `--share 1 --no-paste` and with the defaults.
_BASE_: [p2.yml]
CSPDarkNet:
  return_idx: [2, 3, 4]
WeightFreeBiFPN:
  widths: [128, 256, 512]
  lateral: [128, 256]
  top_down: [256]
AnchorHead:
  anchors:
    - [[10, 13], [16, 30], [33, 23]]
    - [[30, 61], [62, 45], [59, 119]]
    - [[116, 90], [156, 198], [373, 326]]

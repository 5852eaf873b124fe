# The row `simam` with QFL. Adding SIoU gives obstacle/paper.
_BASE_: [../paper.yml]
AnchorHead:
  box_loss: CIoU

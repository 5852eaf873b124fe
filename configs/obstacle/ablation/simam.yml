# The row `bifpn` with SimAM.
_BASE_: [qfl.yml]
AnchorHead:
  score_loss: BCE
  object_gain: 1.0
  class_gain: 0.5

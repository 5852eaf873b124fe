# The baseline with a fourth output, at stride 4.
_BASE_: [bifpn.yml]
WeightFreeBiFPN:
  skips: false
  ssh: false

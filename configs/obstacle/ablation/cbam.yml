# The attention table: CBAM in the place of SimAM.
_BASE_: [simam.yml]
AttendedBackbone:
  attention: CBAM

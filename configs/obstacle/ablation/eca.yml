# The attention table: ECA in the place of SimAM.
_BASE_: [simam.yml]
AttendedBackbone:
  attention: ECA

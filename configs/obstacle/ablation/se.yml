# The attention table: SE in the place of SimAM.
_BASE_: [simam.yml]
AttendedBackbone:
  attention: SE

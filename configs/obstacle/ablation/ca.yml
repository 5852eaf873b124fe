# The attention table: CA in the place of SimAM.
_BASE_: [simam.yml]
AttendedBackbone:
  attention: CA

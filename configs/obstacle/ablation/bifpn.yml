# The row `p2` with the Bi-FPN's skips and SSH. Also the attention table's row without attention.
_BASE_: [simam.yml]
AttendedBackbone:
  attention: null

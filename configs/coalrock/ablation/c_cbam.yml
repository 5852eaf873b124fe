# CBAM alone.
_base_: ../paper.yml

model: {rcl: false, cbam: true}

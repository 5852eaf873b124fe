# Recurrent convolutions alone.
_base_: ../paper.yml

model: {rcl: true, cbam: false}

# The control: the same U-Net with both switches off.
_base_: ../paper.yml

model: {rcl: false, cbam: false}

# Both, the paper's network.
_base_: ../paper.yml

model: {rcl: true, cbam: true}

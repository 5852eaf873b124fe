# Row D: both, the paper's network.
_base_: ../paper.yml

model: {fapp: true, pconv: true}

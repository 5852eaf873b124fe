# Row B: FAPP in place of SPPM.
_base_: ../paper.yml

model: {fapp: true, pconv: false}

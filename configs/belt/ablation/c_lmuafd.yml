# Row C: LMUAFD, the decoder with partial convolutions.
_base_: ../paper.yml

model: {fapp: false, pconv: true}

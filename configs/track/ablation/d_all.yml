# All three, the paper's network.
_base_: ../paper.yml

model: {fam: true, ffm: true, slim: true}

# FAM alone.
_base_: ../paper.yml

model: {fam: true, ffm: false, slim: false}

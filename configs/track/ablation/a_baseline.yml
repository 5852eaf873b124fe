# Stock STDC.
_base_: ../paper.yml

model: {fam: false, ffm: false, slim: false}

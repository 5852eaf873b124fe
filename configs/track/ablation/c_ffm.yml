# FFM, with the slim context path.
_base_: ../paper.yml

model: {fam: false, ffm: true, slim: true}

# Row A: stock PP-LiteSeg.
_base_: ../paper.yml

model: {fapp: false, pconv: false}

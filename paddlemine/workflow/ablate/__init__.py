"""`ablate`: a paper's ablation or comparison table, trained on the user's frames."""

from paddlemine.workflow.ablate.conduct import ablate

__all__ = ["ablate"]

"""Heat maps of what a run's network relied on: `Explainer` for one frame, `explain` for files."""

from paddlemine.workflow.explain.explainer import Explainer
from paddlemine.workflow.explain.files import explain

__all__ = ["Explainer", "explain"]

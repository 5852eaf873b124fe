"""`data balance`: more training frames, and more of the rare and small objects in them."""

from paddlemine.data.balance.build import SHEET, Report, balance

__all__ = ["SHEET", "Report", "balance"]

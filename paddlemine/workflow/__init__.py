"""Train, export, evaluate and predict: the same steps for every task."""

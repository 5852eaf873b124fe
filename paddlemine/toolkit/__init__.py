"""What the adapters onto PaddleSeg, PaddleDetection and PaddleClas share: configs, weights and checkpoints."""

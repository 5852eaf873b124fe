"""One CPU training step of `belt/paper`, against stock PP-LiteSeg + STDC2 with only the compatibility repairs.

    python benchmarks/seg_train_step.py

Batch 4 at 256×256, four classes, three OHEM losses, SGD, two threads. Each side runs in a process of its own, since
MKL reads its settings once.
"""

import os
import statistics
import subprocess
import sys
import time


def step_seconds(side: str) -> float:
    if side == "stock":
        import paddle

        paddle.ones([64, 64]) @ paddle.ones([64, 64])  # MKL settles its path before paddlemine can choose one
    import paddlemine.seg  # noqa: F401

    # isort: split
    import paddle

    from paddlemine.seg.parts import build, builder
    from paddlemine.toolkit.config import find_config, read_config

    model = read_config(find_config("belt/paper"))["model"]
    model = model if side == "ours" else {"type": "PPLiteSeg", "backbone": {"type": "STDC2"}}
    network = build({"model": {**model, "num_classes": 4}})
    loss = builder.build_component({"type": "OhemCrossEntropyLoss", "min_kept": 4 * 256 * 256 // 16})
    optimizer = paddle.optimizer.Momentum(0.01, parameters=network.parameters(), weight_decay=5e-4)
    images, labels, times = paddle.randn([4, 3, 256, 256]), paddle.randint(0, 4, [4, 256, 256]), []
    for _ in range(6):
        start = time.perf_counter()
        sum(loss(logits, labels) for logits in network(images)).backward()
        optimizer.step()
        optimizer.clear_grad()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


if len(sys.argv) > 1:
    print(step_seconds(sys.argv[1]))
else:
    environment = {**os.environ, "MKL_NUM_THREADS": "2"}
    rounds = [
        [
            float(subprocess.check_output([sys.executable, __file__, side], env=environment))
            for side in ("stock", "ours")
        ]
        for _ in range(2)
    ]
    stock, ours = map(statistics.mean, zip(*rounds, strict=True))
    print(f"stock {stock:.2f} s, ours {ours:.2f} s: {stock / ours:.1f}x")

import json

import numpy as np
import paddle

from paddlemine.clas import heat
from paddlemine.runtime.cls.result import Classification
from paddlemine.toolkit.evidence import Look


def test_what_raises_every_class_is_no_evidence():
    logits = paddle.to_tensor([1.0, 2, 6], stop_gradient=False)
    finding, scalar = heat.evidence(Look(logits, Classification(np.array([0.1, 0.2, 0.7]), []), None, (1, 1)), 1, None)
    assert (finding.found, finding.score, finding.instead, float(scalar)) == (False, 0.2, 2, -1)


def test_a_chinese_class_at_the_last_attention_block(flow_run, loads, command, tmp_path):
    samples = loads.samples("val")
    assert command("explain", flow_run, loads.root / "images", "--out", tmp_path, "--class", "少").status == 0
    lines = [json.loads(line) for line in (tmp_path / "results.jsonl").read_text(encoding="utf-8").splitlines()]
    assert len(lines) >= len(samples) and {line["layer"] for line in lines} == {"body.layer4"}
    for line in lines:
        (entry,), chosen = line["maps"], line["result"]["class"]
        assert (entry["class"], entry["found"], entry["instead"]) == (
            "少",
            *((True, None) if chosen == "少" else (False, chosen)),
        )
    assert {line["maps"][0]["found"] for line in lines} == {True, False}

    refused = command(
        "explain", flow_run, loads.root / "images", "--out", tmp_path, "--class", "少", "--box", "0,0,9,9"
    )
    assert refused.status == 2 and "as a whole" in refused.err

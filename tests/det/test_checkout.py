import subprocess
import sys


def test_loading_prints_nothing_and_leaves_the_toolkits_log_on_standard_output():
    script = "import logging, paddlemine.det; logging.getLogger('ppdet.engine').info('a step')"
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.splitlines()
    assert [line.endswith(b"a step") for line in lines] == [True]

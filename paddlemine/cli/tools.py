"""The scripts in `tools/`: the commands, with the stock spellings of their arguments."""

import argparse
import sys
from pathlib import Path

from paddlemine.cli import main


def run(command: str) -> None:
    """`--config` names a config for `train`, and for the others the `config.yml` of a run."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-c")
    parser.add_argument("--image_path", "--infer_img", "--infer_dir")
    parser.add_argument("--do_eval", "--eval", "--use_vdl", action="store_true")  # both always happen
    stock, rest = parser.parse_known_args(sys.argv[1:])
    source = stock.config if command == "train" or not stock.config else str(Path(stock.config).parent)
    main([command, *filter(None, [source]), *rest, *filter(None, [stock.image_path])])

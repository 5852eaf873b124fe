"""`paddlemine predict`, which also takes the stock spellings: --config, -c, --save_dir."""

from paddlemine.cli.tools import run

if __name__ == "__main__":
    run("predict")

"""The one fault on Paddle 3 that all three toolkits share."""

from functools import cache

from paddle.inference import Config


@cache
def repair_deploy_scripts() -> None:
    """They always ask for a memory pass, with which Paddle 3 refuses a `.json` model. It stays for the old format."""
    stock = Config.enable_memory_optim

    def enable_memory_optim(config: Config, *arguments: bool) -> None:
        if not config.prog_file().endswith(".json"):
            stock(config, *arguments)

    Config.enable_memory_optim = enable_memory_optim

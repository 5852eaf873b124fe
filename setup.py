"""The metadata is in pyproject.toml. This file puts `configs/` into the wheel, as `paddlemine/configs/`."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["paddlemine*"]), "paddlemine.configs"],
    package_dir={"paddlemine.configs": "configs"},
    package_data={
        "paddlemine.configs": ["**/*.yml"],
        "paddlemine.monitor.page": ["static/*"],
        "paddlemine.workflow.report": ["templates/**/*"],
    },
    include_package_data=False,
)

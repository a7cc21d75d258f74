"""Puts the bundled configs and samples inside the package. Everything else is in pyproject.toml."""

from setuptools import find_namespace_packages, find_packages, setup

BUNDLED = ["training_configs", "fixtures"]
folders = find_namespace_packages(include=[f"{folder}*" for folder in BUNDLED], exclude=["*__pycache__"])

setup(
    packages=find_packages(include=["gistnlp*"]) + [f"gistnlp.{folder}" for folder in folders],
    package_dir={"gistnlp": "gistnlp"} | {f"gistnlp.{folder}": folder for folder in BUNDLED},
    package_data={"": ["*"], "gistnlp": ["bundled/*"], "gistnlp.serving": ["page/*"]},
    exclude_package_data={"": ["*.pyc"]},
)

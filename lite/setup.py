"""Takes the package from the folder above, without its training archives, configs and training samples."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages("..", include=["gistnlp*"]), "gistnlp.fixtures.texts", "gistnlp.fixtures.formats"],
    package_dir={"gistnlp": "../gistnlp", "gistnlp.fixtures": "../fixtures"},
    package_data={"": ["*"], "gistnlp": ["bundled/*"], "gistnlp.serving": ["page/*"]},
    exclude_package_data={"": ["*.pyc", "*.tar.gz"], "gistnlp": ["bundled/*.tar.gz"]},
    include_package_data=False,
)

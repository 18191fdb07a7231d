"""`python -m carpal` runs the pipelines, as it does for any packaged Kedro project."""

from carpal.cli import main

if __name__ == "__main__":
    import sys

    main(["run", *sys.argv[1:]], prog_name="carpal")

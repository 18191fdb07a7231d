"""`python -m carpal` is the `carpal` command. With no subcommand it runs, as any packaged Kedro project does."""

import sys

from carpal.cli import main

if __name__ == "__main__":
    named = sys.argv[1:] and (not sys.argv[1].startswith("-") or sys.argv[1] in ("-h", "--help", "--version"))
    main(sys.argv[1:] if named else ["run", *sys.argv[1:]], prog_name="carpal")

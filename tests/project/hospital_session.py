"""What test_privacy.py runs inside a new network namespace: a whole run, a prediction, the page and the graph."""

import fcntl
import socket
import struct
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

KEDRO = [sys.executable, "-m", "kedro"]
CARPAL = [sys.executable, "-u", "-c", "from carpal.cli import main; main()"]
MODEL = ["--model", "out/07_deliverables/severity.carpal"]
SET_FLAGS, UP = 0x8914, 0x1

with socket.socket() as handle:  # a new namespace's loopback starts down
    fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sh14x", b"lo", UP))

subprocess.run([*KEDRO, "run", "--env", "quick"], check=True)
subprocess.run([*CARPAL, "predict", "data/severity.csv", *MODEL, "--out", "data/grades.xlsx"], check=True)

with subprocess.Popen([*CARPAL, "serve", *MODEL, "--port", "8000"], stdout=subprocess.PIPE) as server:
    try:
        address = server.stdout.readline().split()[1].decode()
        assert b"<form" in urlopen(address).read()
        assert b"plausible_grades" in urlopen(f"{address}api/batch", Path("data/severity.csv").read_bytes()).read()
    finally:
        server.terminate()

subprocess.run([*KEDRO, "viz", "build", "--include-previews"], check=True)

"""A hospital's session from start to end, with no network, on cohorts that carry markers."""

import json
import os
import re
import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pytest

from carpal.cohorts.simulated import diagnosis, progression, severity
from carpal.project.publishing import PATIENT_FOLDERS

pytestmark = pytest.mark.slow

ID, TEXT = "ZQXPATIENTKEY", "ZQXFREEWORDS"
ISOLATED = ["unshare", "--map-root-user", "--net"]
TRACED = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=connect,sendto,sendmsg,sendmmsg"]


def mentions(content: bytes) -> bool:
    if is_zipfile(BytesIO(content)):  # bundles, Word documents and workbooks
        with ZipFile(BytesIO(content)) as archive:
            return any(mentions(archive.read(name)) for name in archive.namelist())
    return any(marker.encode().lower() in content.lower() for marker in (ID, TEXT))


def marked(paths):
    return [str(path) for path in paths if path.is_file() and mentions(path.read_bytes())]


@pytest.fixture(scope="module")
def used(clone, tmp_path_factory):
    """The clone after `hospital_session.py`, and the home folder that it had."""
    if not (shutil.which("strace") and subprocess.run([*ISOLATED, "true"]).returncode == 0):
        pytest.skip("needs strace and Linux's network namespaces")
    (clone / "data").mkdir()
    (clone / "conf/local").mkdir()
    (clone / "conf/local/parameters.yml").write_text("output_dir: out")  # which the project's .gitignore does not know
    for simulator in (severity, diagnosis, progression):
        study = simulator.__name__.rpartition(".")[2]
        table = simulator.simulate(0, patients=120)
        table["Patient"] = ID + table["Patient"].astype(str)
        table["Notes"] = [f"{TEXT} seen by a nurse on visit {row}" for row in range(len(table))]
        table.loc[table["Patient"] == table["Patient"].iloc[3], "Age"] = 104  # so that a marked row is queried
        table.to_csv(clone / f"data/{study}.csv", index=False)
        (clone / f"conf/local/parameters_{study}.yml").write_text(f"{study}: {{file: data/{study}.csv}}")
    home = tmp_path_factory.mktemp("home")
    # Nothing is inherited, so no variable opts out of anything.
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), "PYTHONPATH": str(clone / "src")}
    script = Path(__file__).with_name("hospital_session.py")
    with (home / "terminal").open("w") as terminal:
        command = [*ISOLATED, *TRACED, f"--output={home / 'calls'}", sys.executable, script]
        done = subprocess.run(command, cwd=clone, env=env, stdout=terminal, stderr=terminal, timeout=1500)
    assert done.returncode == 0, (home / "terminal").read_text()
    return clone, home


def test_nothing_is_sent_but_our_own_requests_to_the_page(used):
    calls = (used[1] / "calls").read_text()
    assert set(re.findall(r"sa_family=AF_INET6?, ([^}]*)", calls)) == {
        'sin_port=htons(8000), sin_addr=inet_addr("127.0.0.1")'
    }


def test_markers_reach_no_result_log_or_temporary_file(used):
    clone, home = used
    assert len(marked(clone.glob("data/*.csv"))) == 3
    assert len(list(clone.glob("out/07_deliverables/*"))) >= 12
    private = [clone / "out" / name for name in (*PATIENT_FOLDERS, "cache")] + [clone / "data", clone / "src"]
    shared = [path for path in clone.rglob("*") if not any(map(path.is_relative_to, private))]
    assert marked([*shared, *(path for path in home.rglob("*") if path.name != "calls")]) == []


def test_the_graph_previews_results_and_no_rows(used):
    previews = [json.loads(path.read_bytes()) for path in used[0].glob("build/api/nodes/*")]
    shown = {node["type"].rpartition(".")[2] for node in previews if node.get("preview")}
    assert {"Table", "Figure", "Model", "BundleDataset"} <= shown
    assert not shown & {"Rows", "CohortDataset", "File"}


def test_git_would_add_no_patient_rows(used):
    command = ["git", "ls-files", "--others", "--exclude-standard", "-z"]
    names = subprocess.run(command, cwd=used[0], capture_output=True, text=True, check=True).stdout.split("\0")[:-1]
    assert {name.split("/")[1] for name in names} == {"05_tables", "06_figures", "07_deliverables", "published.json"}
    assert marked(used[0] / name for name in names) == []

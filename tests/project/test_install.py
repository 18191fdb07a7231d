"""Installs into clean environments, used from empty folders. They need uv and a package index."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from zipfile import ZipFile

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("uv"), reason="uv is not on the PATH")]

CUT_OFF = ["--exclude-newer", "2027-01-01T00:00:00Z"]  # as in pyproject.toml, which an installer of wheels never sees
MAIN_JOB = ["run", "--pipeline", "severity_stacking", "--env", "quick"]


def call(*command, cwd, **variables):
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")} | variables
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def install(source, python, home):
    """The `carpal` command of a new environment, and an empty folder. Both paths have spaces and accents."""
    env, work = home / "l'été dernier" / "env", home / "données du côté"
    work.mkdir()
    call("uv", "venv", "--python", python, env, cwd=home)
    call("uv", "pip", "install", "--python", env, *CUT_OFF, source, cwd=home)
    return env / ("Scripts" if os.name == "nt" else "bin") / "carpal", work


def models(folder):
    (path,) = folder.rglob("severity_metrics.json")
    return json.loads(path.read_text())["models"]


@pytest.fixture(scope="module")
def packaged(clone):
    (clone / "conf/local").mkdir()
    (clone / "conf/local/parameters.yml").write_text("severity: {file: private.csv}")
    call(sys.executable, "-m", "kedro", "package", cwd=clone)
    return clone / "dist"


def test_kedro_package_ships_the_configuration_but_not_the_users(packaged):
    (wheel,), (archive,) = packaged.glob("*.whl"), packaged.glob("conf-*.tar.gz")
    with ZipFile(wheel) as zipped, tarfile.open(archive) as tarred:
        names = zipped.namelist() + tarred.getnames()
    assert {"carpal/conf/base/catalog.yml", "conf/base/catalog.yml"} <= set(names)
    assert not [name for name in names if "local/" in name]


def test_a_wheel_runs_under_the_c_locale_and_with_edited_parameters(packaged, tmp_path):
    carpal, work = install(next(packaged.glob("*.whl")), sys.executable, tmp_path)
    said = call(carpal, *MAIN_JOB, cwd=work, LC_ALL="C")
    assert "SIMULATED" in said
    assert "Warning" not in said
    assert [path.name for path in work.iterdir()] == ["data"]
    first = models(work)

    call(carpal, "init", ".", cwd=work, LC_ALL="C")
    edited = work / "conf/base/parameters.yml"
    text = edited.read_text(encoding="utf-8")
    edited.write_text(text.replace("seed: 0", "seed: 7").replace("output_dir: data", "output_dir: é"), encoding="utf-8")
    call(carpal, *MAIN_JOB, "--to-outputs", "severity_metrics", cwd=work, LC_ALL="C")
    assert models(work / "é").keys() == first.keys()
    assert models(work / "é") != first


def test_a_git_url_runs_on_python_3_13(clone, tmp_path):
    found = subprocess.run(["uv", "python", "find", "--system", "3.13"], cwd=tmp_path, capture_output=True, text=True)
    if found.returncode:
        pytest.skip("uv finds no Python 3.13")
    carpal, work = install(f"git+{clone.as_uri()}", found.stdout.strip(), tmp_path)
    call(carpal, *MAIN_JOB, cwd=work)
    assert models(work)["stack"]["accuracy"]["value"] > 0.55


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize("platform", ["x86_64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"])
def test_dependencies_resolve(clone, platform, python):
    target = ["--python-platform", platform, "--python-version", python, "--python", sys.executable]
    pins = call("uv", "pip", "compile", "pyproject.toml", "--extra", "cluster", *target, cwd=clone)
    assert "\ntensorflow" in pins
    assert "\nxgboost" in pins

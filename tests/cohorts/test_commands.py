"""`carpal check`, `init` and `fetch`."""

import dataclasses
import threading
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

from carpal.cli import main
from carpal.cohorts import public
from carpal.cohorts.reading import read_cohort
from carpal.cohorts.simulated import diagnosis


def carpal(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def test_check_lists_the_real_cohorts_implausible_values(real_data, tmp_path):
    path = real_data / "cts/park2021.csv"
    done = carpal("check", path, "--queries", tmp_path / "queries.xlsx")
    rows = (pd.read_csv(path).query("PB > 8").index + 2).tolist()
    assert done.exit_code == 0 and len(rows) == 4
    assert f"'PB', rows {', '.join(map(str, rows))}" in done.output and "1,037 of 772 patients" in done.output
    assert (
        pd.read_excel(tmp_path / "queries.xlsx", engine="openpyxl").query("kind == 'implausible'")["row"].tolist()
        == rows
    )


def test_check_knows_each_study(table, visits, tmp_path):
    for study, frame in (("severity", table), ("diagnosis", diagnosis.simulate(0)), ("progression", visits)):
        frame.to_csv(tmp_path / "t.csv", index=False)
        done = carpal("check", tmp_path / "t.csv")
        assert done.exit_code == 0 and f"Study: {study}" in done.output and "The sample is too small" in done.output


def test_check_saves_the_queries_that_stop_a_run(table, tmp_path):
    table.assign(NRS=table["NRS"].mask(table.index == 3, 12)).to_csv(tmp_path / "t.csv", index=False)
    done = carpal("check", tmp_path / "t.csv", "--queries", tmp_path / "q.csv")
    assert done.exit_code == 1 and "'NRS', row 5" in done.output
    assert pd.read_csv(tmp_path / "q.csv").loc[0, ["row", "column", "value"]].tolist() == [5, "NRS", 12]
    assert "overwrite" in carpal("check", tmp_path / "t.csv", "--queries", tmp_path / "t.csv").output
    assert "not there" in carpal("check", tmp_path / "absent.csv").output


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("graded/pbc.csv", "Outcome: 'stage'"),
        ("graded/wesdr_eyes_long.csv", "1,440 of 720 patients"),
        ("graded/fetal_health.csv", "2,126 of 2,113 patients"),
        ("binary/glaucoma.csv", "normal 98, glaucoma 98"),
        ("binary/pima_diabetes.csv", "neg 500, pos 268"),
        ("repeated/anxiety_datarium.csv", "45 at 1, 45 at 2, 45 at 3"),
    ],
)
def test_a_draft_dictionary_works_as_it_is(real_data, tmp_path, name, said):
    (tmp_path / "d.yml").write_text(carpal("check", real_data / name).stdout)
    done = carpal("check", real_data / name, "--dictionary", tmp_path / "d.yml")
    assert done.exit_code == 0 and said in done.output


def test_the_blank_spreadsheets_are_read_once_filled(table, visits, tmp_path):
    assert carpal("init", tmp_path).exit_code == 0
    frames = {"severity": table, "diagnosis": diagnosis.simulate(0), "progression": visits}
    for study, frame in frames.items():
        book = openpyxl.load_workbook(tmp_path / f"{study}.xlsx")
        names = [cell.value.split(" [")[0] for cell in book.active[1]]
        for row in frame.rename(columns={"Month": "Visit"}).reindex(columns=names).to_numpy(object):
            book.active.append([None if pd.isna(value) else value for value in row])
        book.save(tmp_path / f"{study}.xlsx")
        dictionary = tmp_path / "dictionary.yml" if study == "severity" else None
        filled = read_cohort(tmp_path / f"{study}.xlsx", study, dictionary)
        assert filled.fingerprint == read_cohort(frame, study).fingerprint

    (tmp_path / "conf/base/parameters.yml").write_text("seed: 7")
    assert "Wrote" not in carpal("init", tmp_path).output
    assert (tmp_path / "conf/base/parameters.yml").read_text() == "seed: 7"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The cohort's address is a loopback server, and its content a few bytes."""
    served = tmp_path / "served"
    served.mkdir()
    (served / "data.csv").write_bytes(b"a,b\n1,2\n")
    (served / "login").write_bytes(b"<html>Sign in</html>")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    known = {"url": f"{address}/data.csv", "sha256": sha256(b"a,b\n1,2\n").hexdigest()}
    monkeypatch.setitem(public.COHORTS, "park2021", dataclasses.replace(public.COHORTS["park2021"], **known))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield address
    server.shutdown()
    server.server_close()


def test_fetch_saves_only_the_known_bytes(mirror, tmp_path):
    out = tmp_path / "park.csv"
    for path, message in (("login", "SHA-256"), ("gone", "could not be downloaded")):
        done = carpal("fetch", "park2021", "--out", out, "--url", f"{mirror}/{path}")
        assert done.exit_code == 1 and message in done.output and not out.exists()
    done = carpal("fetch", "park2021", "--out", out)
    assert out.read_bytes() == b"a,b\n1,2\n" and "Sci Rep 2021" in done.output and "polemizatorr" in done.output
    assert "Already there" in carpal("fetch", "park2021", "--out", out, "--url", f"{mirror}/gone").output
    out.write_text("my own work")
    assert carpal("fetch", "park2021", "--out", out).exit_code == 1 and out.read_text() == "my own work"


def test_the_checksum_is_the_real_cohorts(real_data):
    content = (real_data / "cts/park2021_as_found.csv").read_bytes()
    assert sha256(content).hexdigest() == public.COHORTS["park2021"].sha256

import io
import json
import pickle
import tracemalloc
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carpal import load_model
from carpal.app.about import describe
from carpal.app.form import Form
from carpal.bundle import loading
from carpal.errors import UserError
from carpal.fitted.archive import read_archive, write_archive

STUDIES = ("severity", "diagnosis", "progression")


@pytest.fixture(scope="module")
def altered(saved, tmp_path_factory):
    """A copy of a bundle in which `change(entries)` has edited the zip's entries."""
    path = tmp_path_factory.mktemp("altered") / "altered.carpal"

    def alter(change, study="severity", method=0):
        with ZipFile(saved / f"{study}.carpal") as archive:
            entries = {name: archive.read(name) for name in archive.namelist()}
        change(entries)
        with ZipFile(path, "w", method) as archive:
            for name, content in entries.items():
                archive.writestr(name, content)
        return path

    return alter


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.mark.parametrize("study", STUDIES)
def test_a_version_1_bundle_still_gives_its_predictions(study, saved, carpal, table_of):
    explain = ["--explain"] * (study != "progression")
    done = carpal("predict", saved / f"{study}.csv", "--model", saved / f"{study}.carpal", *explain)
    expected = table_of((saved / f"{study}_expected.csv").read_text(encoding="utf-8")).drop(columns="warnings")
    assert done.exit_code == 0
    pd.testing.assert_frame_equal(table_of(done.stdout)[expected.columns], expected, atol=1e-5)


def test_an_archive_returns_what_it_was_given(tmp_path):
    arrays = [np.asfortranarray(np.arange(6.0).reshape(2, 3)), np.zeros((0, 4), np.int32), np.array(True)]
    write_archive({"arrays": arrays, "text": "mm²"}, tmp_path / "a.zip")
    found = read_archive(tmp_path / "a.zip")
    assert found["text"] == "mm²"
    for ours, theirs in zip(found["arrays"], arrays, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def test_saving_what_was_loaded_gives_equal_bytes(severity, tmp_path):
    severity.save(tmp_path / "first.carpal")
    load_model(tmp_path / "first.carpal").save(tmp_path / "second.carpal")
    assert (tmp_path / "first.carpal").read_bytes() == (tmp_path / "second.carpal").read_bytes()


def test_a_newer_format_says_to_upgrade_before_its_content_is_read(altered):
    path = altered(lambda entries: entries.update({"format.json": b'{"format": 2}', "content.json": b"?"}))
    with pytest.raises(UserError, match=r"has format 2.*Upgrade"):
        load_model(path)


def test_other_files_are_refused(tmp_path, severity):
    with pytest.raises(UserError, match=r"Cannot open .*absent"):
        load_model(tmp_path / "absent.carpal")
    (tmp_path / "hands.csv").write_text("Age,BMI\n")
    with pytest.raises(UserError, match="not a carpal model"):
        load_model(tmp_path / "hands.csv")
    write_archive(severity.model, tmp_path / "stack.zip")
    with pytest.raises(UserError, match="no final model"):
        load_model(tmp_path / "stack.zip")


class Touch:
    """Unpickling this would create a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_pickle_is_never_run(altered, tmp_path):
    trap = Touch(tmp_path / "ran")
    for content in (pickle.dumps(trap), npy(np.array([trap], dtype=object))):
        with pytest.raises(UserError, match="damaged"):
            load_model(altered(lambda entries, content=content: entries.update({"arrays/0.npy": content})))
    assert not trap.path.exists()


def huge_header():
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False, "shape": (2**31,)})
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("arrays/0.npy", huge_header, "does not match its header"),
        ("arrays/0.npy", lambda: bytes(2**25), "more than the limit"),
        ("content.json", lambda: b" " * (2**24 + 1), "too large"),
        ("content.json", lambda: b"[" * 200_000, "damaged"),
        ("content.json", lambda: b'[{"$array": 0}, {"$array": 0}]', "used twice"),
        ("content.json", lambda: b'{"$step": "os.getcwd", "fields": {}}', "does not know"),
    ],
)
def test_files_past_the_limits_are_refused_in_little_memory(altered, monkeypatch, name, content, message):
    monkeypatch.setattr(loading, "MAX_UNPACKED", 2**25)
    path = altered(lambda entries: entries.update({name: content()}), method=ZIP_DEFLATED)
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=message):
            load_model(path)
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


def test_a_packing_that_cannot_be_bounded_is_refused(altered):
    with pytest.raises(UserError, match="unknown way"):
        load_model(altered(lambda entries: None, method=ZIP_BZIP2))


@settings(max_examples=40)
@given(place=st.floats(0, 1, exclude_max=True), flip=st.integers(0, 255))
def test_a_torn_or_flipped_file_is_refused_or_unharmed(saved, severity, tmp_path_factory, place, flip):
    content = bytearray((saved / "severity.carpal").read_bytes())
    position = int(place * len(content))
    content[position] ^= flip
    path = tmp_path_factory.getbasetemp() / "flipped.carpal"
    path.write_bytes(content if flip else content[:position])
    try:
        found = load_model(path)
    except UserError as error:
        assert "flipped.carpal" in str(error)
    else:
        rows = severity.background.centroids
        np.testing.assert_array_equal(found.model.predict(rows), severity.model.predict(rows))


def places(value):
    """Every container and key of a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def malform(entries, random):
    """One wrong value in the JSON, or one wrong array, under a valid checksum."""
    if random.random() < 0.5:
        name = random.choice([name for name in entries if name.endswith(".npy")])
        array = np.load(io.BytesIO(entries[name]))
        wrong = [array[:-1], array[None], array.T, array[:0], array * np.nan, array * -1, array + 10**6, array > 0]
        entries[name] = npy(wrong[random.integers(len(wrong))])
    else:
        content = json.loads(entries["content.json"])
        options = list(places(content["fields"][random.choice(list(content["fields"]))])) or list(places(content))
        holder, key = options[random.integers(len(options))]
        wrong = [None, -1, 0, 10**12, 0.5, float("nan"), "", "<b>", [], {}, [1], True]
        holder[key] = wrong[random.integers(len(wrong))]
        entries["content.json"] = json.dumps(content)


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("trials", [30, pytest.param(500, marks=pytest.mark.slow)])
def test_a_malformed_model_is_refused_or_works(study, trials, altered, saved):
    refused = 0
    for seed in range(trials):
        path = altered(lambda entries, seed=seed: malform(entries, np.random.default_rng(seed)), study)
        try:
            bundle = load_model(path)
            describe(bundle, Form(bundle))
            table = bundle.predict_table(saved / f"{study}.csv")
        except UserError:
            refused += 1
            continue
        shares = table.filter(regex="^p_").dropna()
        assert shares.empty or np.allclose(shares.sum(axis=1), 1), seed
    assert refused > trials / 4

import io
import json
import tempfile

import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st

from carpal.app import api

FILE = {"Content-Type": "application/octet-stream"}
JSON = {"Content-Type": "application/json"}


def client_of(bundle, **options):
    return TestClient(api.create_app(bundle, **options), base_url="http://localhost")


@pytest.fixture(scope="module")
def clients(bundle_of):
    return {study: client_of(bundle_of(study)) for study in ("severity", "diagnosis", "progression")}


@pytest.fixture
def client(clients):
    return clients["severity"]


@pytest.mark.parametrize("study", ["severity", "diagnosis"])
@pytest.mark.filterwarnings("ignore::carpal.bundle.SimulatedModelWarning")
def test_the_command_the_api_and_python_agree(study, clients, bundle_of, saved, carpal, table_of):
    file, bundle = saved / f"{study}.csv", bundle_of(study)
    frame = pd.read_csv(file)
    python = bundle.predict_proba(frame)
    printed = carpal("predict", file, "--model", saved / f"{study}.carpal").stdout
    np.testing.assert_allclose(table_of(printed).filter(regex="^p_"), python, atol=1e-8)
    assert (
        clients[study].post("/api/batch", content=file.read_bytes(), headers=FILE).content.decode("utf-8-sig")
        == printed
    )
    rows = json.loads(frame.filter([item.name for item in bundle.dictionary.inputs]).to_json(orient="records"))
    found = clients[study].post("/api/predict", json={"rows": rows}).json()["predictions"]
    np.testing.assert_allclose([list(one["probabilities"].values()) for one in found], python, atol=1e-12)


def test_the_form_and_a_file_give_the_same_forecast(clients, bundle_of):
    bundle = bundle_of("progression")
    row = {item.name: None for item in bundle.dictionary.inputs} | {
        "CSA_0": 15.5,
        "CSA_1": 13,
        "SSS_0": 36,
        "FSS_0": 20,
    }
    table = bundle.predict_table(pd.DataFrame([row])).iloc[0]
    (found,) = clients["progression"].post("/api/predict", json={"rows": [row]}).json()["predictions"]
    visits = found["forecasts"][0]["visits"]
    assert [visit["measured"] for visit in visits] == [15.5, 13, None, None]
    assert [visits[3][key] for key in ("forecast", "low", "high")] == table.filter(like="CSA_6").tolist()
    assert "Stage" not in str(found["warnings"])  # it follows from CSA_0


def test_an_impossible_value_names_its_field_and_the_other_rows_go_on(client, hand):
    rows = [hand | {"CSA": "big"}, hand | {"PB": "2,9"}, hand]
    bad, comma, good = client.post("/api/predict", json={"rows": rows, "explain": True}).json()["predictions"]
    assert [error["field"] for error in bad["errors"]] == ["CSA"] and bad["probabilities"] is None
    assert comma == good and "simulated" in good["warnings"][-1]["message"]
    reasons = good["reasons"]
    assert reasons["base"] + sum(one["shap"] for one in reasons["inputs"]) == pytest.approx(
        good["probabilities"][good["grade"]]
    )


def test_a_mistyped_key_is_refused_with_the_right_one(client, hand):
    response = client.post("/api/predict", json={"rows": [hand | {"Duraton": 3}]})
    assert response.status_code == 422 and "Did you mean 'Duration'" in response.json()["detail"]


def test_only_known_hosts_are_served(severity):
    client = client_of(severity, hosts=["clinic.example"])
    expected = {
        "localhost:8000": 200,
        "[::1]:8000": 200,
        "clinic.example": 200,
        "other.example": 400,
        "localhost.example": 400,
    }
    assert {host: client.get("/", headers={"Host": host}).status_code for host in expected} == expected


def test_requests_past_the_limits_are_refused(client, hand):
    assert client.post("/api/batch", content=bytes(api.MAX_UPLOAD + 1), headers=FILE).status_code == 413
    undeclared = iter([b" " * api.MAX_JSON, b"{}"])
    assert client.post("/api/predict", content=undeclared, headers=JSON).status_code == 413
    assert client.post("/api/predict", json={"rows": [{}] * (api.MAX_JSON_ROWS + 1)}).status_code == 422
    response = client.post("/api/predict", json={"rows": [hand] * (api.MAX_EXPLAINED_ROWS + 1), "explain": True})
    assert response.status_code == 422 and "carpal predict" in response.json()["detail"]
    assert client.post("/api/predict", content=b"[" * 100_000, headers=JSON).status_code in (400, 422)


def test_a_workbook_goes_in_and_out_with_no_temporary_file(client, hand, monkeypatch, tmp_path):
    upload = io.BytesIO()
    pd.DataFrame([{"id": "007"} | hand, {"id": "8"} | hand | {"Age": -1}]).to_excel(upload, index=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    response = client.post("/api/batch?out=xlsx", content=upload.getvalue(), headers=FILE)
    table = pd.read_excel(io.BytesIO(response.content), dtype=str, engine="openpyxl")
    assert table["id"].tolist() == ["007", "8"] and table["grade"].notna().tolist() == [True, False]
    assert (response.headers["Carpal-Refused"], response.headers["Cache-Control"]) == ("1", "no-store")


def test_a_bug_is_logged_without_the_patients_values(client, hand, monkeypatch, caplog):
    monkeypatch.setattr(api, "predict", lambda bundle, cases, *options: int(f"{cases.matrix[0, 1]}"))
    assert client.post("/api/predict", json={"rows": [hand | {"BMI": 31.4159}]}).status_code == 500
    assert "ValueError" in caplog.text and "31.4159" not in caplog.text


def test_a_bundles_text_stays_text_and_nothing_comes_from_outside(severity):
    first, *others = severity.dictionary.inputs
    inputs = (first.model_copy(update={"label": '"><script>x</script>'}), *others)
    client = client_of(severity.replace(dictionary=severity.dictionary.model_copy(update={"inputs": inputs})))
    page = client.get("/")
    assert "&lt;script&gt;x" in page.text and "<script>x" not in page.text and "//" not in page.text
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert client.get("/docs").status_code == 404
    assert set(client.get("/openapi.json").json()["paths"]) == {"/api/model", "/api/predict", "/api/batch"}


def test_the_description_has_the_scope_and_the_validated_figures(client, severity):
    about = client.get("/api/model").json()
    assert "confirmed" in about["scope"] and "does not replace nerve conduction" in about["scope"]
    assert about["performance"][1][1].startswith(f"{severity.metrics['models']['stack']['accuracy']['value']:.1%}")


ANSWERS = st.one_of(
    st.none(),
    st.booleans(),
    st.floats(),
    st.integers(0, 40),
    st.integers(),
    st.text(st.characters(), max_size=8),
    st.sampled_from(["NR", "yes", "1,234", "1e400", 1e308, 10**400, "\ud800", [], {}]),
)


@pytest.mark.parametrize("study", ["severity", "diagnosis", "progression"])
@settings(max_examples=50)
@given(data=st.data())
def test_any_rows_get_a_prediction_or_a_reason(study, clients, data):
    names = [field["name"] for field in clients[study].get("/api/model").json()["fields"]]
    rows = data.draw(st.lists(st.dictionaries(st.sampled_from(names), ANSWERS, max_size=3), min_size=1, max_size=2))
    response = clients[study].post("/api/predict", content=json.dumps({"rows": rows}), headers=JSON)
    if response.status_code != 200:
        assert response.status_code == 422 and response.json()["detail"]
        return
    found = response.json()["predictions"]
    assert len(found) == len(rows)
    for one in found:
        assert one["errors"] or one["forecasts"] or sum(one["probabilities"].values()) == pytest.approx(1)


@settings(max_examples=50)
@given(
    start=st.sampled_from(
        [b"", b"PK\x03\x04", b"PAR1", b"Age,BMI,CSA,PB,Duration,NRS,Sex,Side,Diabetes,NP,Weakness\n"]
    ),
    rest=st.binary(),
)
def test_any_upload_gets_a_table_or_a_reason(clients, start, rest):
    response = clients["severity"].post("/api/batch", content=start + rest, headers=FILE)
    assert response.status_code == 200 or (response.status_code == 422 and response.json()["detail"])

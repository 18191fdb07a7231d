"""Whatever a file or a dictionary holds, the reader gives a sound cohort or a UserError."""

import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from carpal.cohorts.checking import account_of
from carpal.cohorts.declaration import STUDIES, Declaration, adapted
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.drafting import draft_dictionary
from carpal.cohorts.files.opening import open_table
from carpal.cohorts.inputs import Input
from carpal.cohorts.reading import examine, read_cases, read_cohort
from carpal.cohorts.simulated import diagnosis, progression, severity
from carpal.errors import UserError

HANDS, VISITS = severity.simulate(2, 36), progression.simulate(2, 20).head(30)
WIDE = VISITS.pivot(index="Patient", columns="Month", values="CSA").add_prefix("CSA_").reset_index()
INFERRED = {"outcome": {"column": "Severity", "levels": ["mild", "moderate", "severe"]}}
SEEDS = [
    (HANDS, "severity", None),
    (HANDS, "severity", INFERRED),
    (diagnosis.simulate(2, 24), "diagnosis", None),
    (VISITS, "progression", None),
    (WIDE, "progression", None),
    (VISITS, "progression", {"patient": ["Patient"], "visit": "Month", "group": "Shaking", "measures": ["SSS"]}),
]
FITTED = [read_cohort(*seed).dictionary for seed in SEEDS]
WORDS = (
    "|NA|NR|None|0|1|2|-1|1,234|1.234,5|1e999|inf|1e-320|²|٣|3 weeks|2024-01-01|yes|+|-|mild|L|Total|baseline|month 99"
    "|Side|CSA|CSA1|CSA left|CSA right|CSA (cm2)|CSA_0|Severity|Severity_L|Severity_R|Patient|Month|Height|Weight"
    "|SSS1|id"
    '|Sex (1=male)|redcap_repeat_instrument|"|\n|,|;|\t|=1+1|(|{x}|\x00|mm|sum|category|absent|stage|cts6|paper'
)
CELLS = st.sampled_from(WORDS.split("|")) | st.text(st.characters(codec="utf-8"), max_size=5)
KEYS = st.sampled_from([*Declaration.model_fields, *Input.model_fields, "min", "left", "right", "0", *HANDS, *VISITS])
VALUES = st.recursive(
    CELLS | KEYS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2), max_leaves=5
)
ENTRIES = st.dictionaries(st.sampled_from([*Input.model_fields, "0", "1"]), VALUES, max_size=2)
CHANGES = (
    st.dictionaries(st.sampled_from(list(Declaration.model_fields)), VALUES, max_size=2)
    | st.fixed_dictionaries({"outcome": ENTRIES})
    | st.dictionaries(st.sampled_from(["inputs", "measures"]), st.dictionaries(KEYS, ENTRIES, max_size=2), max_size=1)
)
BOUNDS = [30, pytest.param(600, marks=pytest.mark.slow)]


def bounded(examples):
    return settings(max_examples=examples, suppress_health_check=list(HealthCheck), phases=[Phase.generate])


def assert_sound(source, study, dictionary):
    with suppress(UserError):
        reading = examine(source, study, dictionary)
        assert account_of(reading)
        cohort = reading.usable()
        assert cohort.matrix.shape == (len(cohort.outcome), len(cohort.dictionary.inputs))
        assert not np.isinf(cohort.matrix).any() and not np.isinf(cohort.outcome).any()
        assert sum(cohort.flow.values()) == 2 * cohort.flow["read"]  # every row is accounted for
        assert Dictionary.model_validate_json(cohort.dictionary.model_dump_json()) == cohort.dictionary


def assert_all_readers_cope(content, seed):
    _, study, dictionary = SEEDS[seed]
    assert_sound(io.BytesIO(content), study, dictionary)
    assert_sound(io.BytesIO(content), study, FITTED[seed])
    with suppress(UserError):
        cases = read_cases(io.BytesIO(content), FITTED[seed])
        assert len(cases.usable) == len(cases.ids) == len(cases.matrix)
    with suppress(UserError):
        if len(table := open_table(io.BytesIO(content))[0]):
            assert isinstance(yaml.safe_load(draft_dictionary(table, None)), dict | None)


@pytest.mark.parametrize("examples", BOUNDS)
def test_changed_cells_headers_and_columns(examples):
    @bounded(examples)
    @given(st.integers(0, len(SEEDS) - 1), st.data())
    def check(seed, data):
        frame = SEEDS[seed][0]
        grid = np.vstack([frame.columns, frame.to_numpy(object)])
        for _ in range(data.draw(st.integers(1, 4))):
            row, column = (data.draw(st.integers(0, size - 1)) for size in grid.shape)
            rows = data.draw(st.sampled_from([row, 0, 0, slice(1, None), slice(1, None, 2)]))
            grid[rows, column] = data.draw(CELLS)
        grid = grid[: data.draw(st.sampled_from([None, None, None, 2, 3]))]
        assert_all_readers_cope(pd.DataFrame(grid).to_csv(index=False, header=False).encode(), seed)

    check()


@pytest.mark.parametrize("examples", BOUNDS)
def test_changed_bytes(examples):
    workbook = io.BytesIO()
    HANDS.to_excel(workbook, index=False)
    files = [HANDS.to_csv().encode(), HANDS.to_csv(sep=";").encode("utf-16"), workbook.getvalue(), HANDS.to_parquet()]

    @bounded(examples)
    @given(st.sampled_from([*files, b""]), st.data())
    def check(content, data):
        for _ in range(data.draw(st.integers(1, 6))):
            start = data.draw(st.integers(0, len(content)))
            new = data.draw(st.binary(max_size=4) | CELLS.map(str.encode))
            content = content[:start] + new + content[start + data.draw(st.sampled_from([0, len(new), 40, 10**6])) :]
        assert_all_readers_cope(content, 1)

    check()


@pytest.mark.parametrize("examples", [100, pytest.param(2000, marks=pytest.mark.slow)])
def test_changed_dictionaries(examples):
    @bounded(examples)
    @given(st.integers(0, len(SEEDS) - 1), CHANGES, st.sampled_from([None] * 9 + list(STUDIES)))
    def check(seed, changes, other):
        frame, study, dictionary = SEEDS[seed]
        assert_sound(frame, other or study, (dictionary or {}) | changes)
        with suppress(UserError):
            assert_sound(frame, study, adapted(FITTED[seed], changes))

    check()

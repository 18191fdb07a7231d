"""The steps from a table and its declaration to a cohort, with an account of every row and column."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from carpal.clinical.inclusion import exclusions
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.columns import ColumnReader
from carpal.cohorts.declaration import Declaration, built_in
from carpal.cohorts.derived import read_inputs, require_inputs, stacked
from carpal.cohorts.dictionary import Dictionary, Layout, Sides, Study
from carpal.cohorts.files.table import Column, Table
from carpal.cohorts.followup import read_follow_up
from carpal.cohorts.giveaways import giveaways
from carpal.cohorts.inputs import NO_YES, Input, as_values
from carpal.cohorts.names import Finder, key
from carpal.cohorts.outliers import query_outliers
from carpal.cohorts.patients import by_id, group_rows, id_columns, query_patients, same_rows
from carpal.cohorts.queries import LEFT_OUT, STOPS, Findings
from carpal.cohorts.selection import choose_inputs, find_outcome, require_levels, require_named, with_levels
from carpal.cohorts.sides import stack_sides
from carpal.errors import UserError

Values = dict[str, np.ndarray]
FLAGS = ("Pregnant", "FailedTreatment")  # the inclusion criteria read them, whether or not they are inputs


class Assembly:
    """A `fixed` declaration is a fitted model's: nothing is inferred or dropped, and no cohort is too small."""

    def __init__(self, table: Table, study: Study, declared: Declaration, fixed: bool) -> None:
        self.study, self.declared, self.fixed = study, declared, fixed
        self.findings = Findings()
        self.flow: dict[str, int] = {}
        self.refusal: UserError | None = None
        self.stock = built_in(study)["inputs"] if declared.extends else {}

        if not fixed:
            require_named(table, declared)
        finder = Finder(table)
        anchors = [declared.outcome] if declared.outcome else list(declared.measures.values())
        unfound = [item for item in anchors if not finder.matches(item)]
        self.table = table
        self.sides: dict[str, Sides] = {}
        if unfound or (declared.sides and not fixed):
            self.table, self.sides = stack_sides(table, declared.sides, unfound)
        self.findings.query_ragged(self.table)

    def cohort(self) -> Cohort:
        return self._graded(self.declared.outcome) if self.declared.outcome else self._followed()

    def _graded(self, target: Input) -> Cohort:
        declared, findings, table = self.declared, self.findings, self.table
        reader = ColumnReader(table, declared, findings, [target, *declared.inputs.values()])
        column = find_outcome(reader, target)
        if target.column and not self.fixed:
            reader.finder.require(target.column, "outcome.column")
        target = with_levels(reader, target, column, self.study)
        outcome = reader.read(target, column, "outcome")
        self.flow["read"] = len(table)
        kept = ~np.isnan(outcome)
        blank = ~kept
        for query in findings.queries:
            blank[query.positions] &= query.action != STOPS
        self._leave_out("missing", "no outcome", blank, table, column)
        if not kept.any():
            findings.stop()
            raise UserError(f"The outcome '{column.header}' is blank in every row.")

        ids = id_columns(reader.finder, declared.patient, strict=not self.fixed)
        taken = [table.columns.index(c) for c in (*ids, column, *reader.finder.matches(target))]
        table, outcome = table.take(np.flatnonzero(kept)), outcome[kept].astype(int)
        ids = [table.columns[position] for position in taken[: len(ids)]]
        patient = by_id(ids)[0] if ids else same_rows([table.rows])
        items, values = self._inputs(table, [table.columns[position] for position in taken], patient, {})
        patient = group_rows(table, ids, values, outcome, declared, findings)
        query_patients(table, patient, bool(ids), values, outcome, findings)

        kept = self._included(table, items, values, cases=outcome > 0 if self.study == "diagnosis" else True)
        resolved = {"outcome": target.name, "levels": target.levels, "outcome_column": self._coded(target)}
        cohort = self._finish(table, items, values, outcome, patient, kept, resolved)
        if not self.fixed:
            try:
                require_levels(target, cohort.outcome, cohort.patient)
                self._require_honest_inputs(items, values, outcome)
            except UserError as refusal:
                self.refusal = refusal
        return cohort

    def _followed(self) -> Cohort:
        self.declared = declared = _for_follow_up(self.declared)
        group = declared.inputs.get(declared.group)
        ignored = {key(name) for name in declared.ignore}
        measures = [item for item in declared.measures.values() if key(item.name) not in ignored]
        if not measures:
            raise UserError("The dictionary names no `measures`.")
        follow_up = read_follow_up(self.table, declared, measures, group, self.findings, self.fixed)
        if len(follow_up.visits) < 2:
            self.findings.stop()
            raise UserError(
                "It has values at fewer than two visits. Name its column of visits in the dictionary line "
                "`visit: <header>`, or a column for each visit, as in `measures: {CSA: {0: <header>, 1: <header>}}`."
            )
        table, course = follow_up.baseline, follow_up.course
        baseline = {item.name: course[:, at, 0] for at, item in enumerate(follow_up.measures)}
        ids = id_columns(Finder(table), declared.patient, strict=False)
        items, values = self._inputs(table, ids, follow_up.patient, baseline)
        measured = []
        for at, item in enumerate(follow_up.measures):
            if self.fixed or not np.isnan(course[:, at]).all():
                measured.append(at)
            else:
                self.findings.notes.append(f"{item.name} is blank throughout, and is not used.")
        course = course[:, measured]

        self.flow["read"] = len(table)
        blank = np.isnan(course).all(axis=(1, 2))
        self._leave_out("missing", "no measurement", blank, table)
        kept = self._included(table, items, values, cases=True, among=~blank)
        resolved = {
            "measures": tuple(follow_up.measures[at] for at in measured),
            "visits": follow_up.visits,
            "visit_unit": follow_up.visit_unit,
            "group": declared.group if declared.group in values else "",
        }
        times = ", ".join(f"{visit:g}" for visit in follow_up.visits)
        self.findings.notes.append(f"The visits are at {times} {follow_up.visit_unit}".rstrip() + ".")
        return self._finish(table, items, values, course, follow_up.patient, kept, resolved)

    def _inputs(
        self, table: Table, taken: Sequence[Column], patient: np.ndarray, known: Values
    ) -> tuple[list[Input], Values]:
        declared, findings = self.declared, self.findings
        items, unused = list(declared.inputs.values()), dict[str, str]()
        reader = ColumnReader(table, declared, findings, items)
        if not self.fixed:
            items, unused = choose_inputs(reader, declared, self.stock, taken, patient)
            reader.expect(items)
        values = read_inputs(reader, items, known)
        needed = [item for item in items if item.name not in values and (self.fixed or not item.optional)]
        require_inputs(reader, needed, self.fixed)

        if not self.fixed:
            blank = [
                item.name
                for item in items
                if (item.optional or item.parts) and np.isnan(values.get(item.name, np.nan)).all()
            ]
            if blank:
                findings.notes.append(f"The table has no values for {', '.join(blank)}, so the model does without.")
            items = [_settled(self._coded(item), values) for item in items if item.name not in blank]
            if not items and declared.outcome:
                raise UserError("None of its columns can be an input. `carpal check FILE` shows why.")
        read = {column.source for columns in findings.sources.values() for column in columns}
        unused = {header: why for header, why in unused.items() if header not in read}
        for why in dict.fromkeys(unused.values()):
            headers = [header for header, reason in unused.items() if reason == why]
            findings.notes.append(f"Not used ({why}): {', '.join(headers[:30])}{' and others' * (len(headers) > 30)}.")
        query_outliers(table, items, values, findings)
        return items, {item.name: values[item.name] for item in items}

    def _coded(self, item: Input) -> Input:
        """The codes that this file explains replace the assumed ones: the same clinic's next file may not."""
        if not (codes := self.findings.codes.get(item.name)):
            return item
        return item.model_copy(update={"codes": {c: v for c, v in item.codes.items() if not c.isdecimal()} | codes})

    def _leave_out(self, kind: str, reason: str, rows: np.ndarray, table: Table, column: Column | None = None) -> None:
        if rows.any():
            self.flow[reason] = int(rows.sum())
            self.findings.query(kind, LEFT_OUT, reason, table, rows, column)

    def _included(
        self,
        table: Table,
        items: list[Input],
        values: Values,
        cases: np.ndarray | bool,
        among: np.ndarray | bool = True,
    ) -> np.ndarray:
        kept = np.ones(len(table), dtype=bool) & among
        if self.declared.include is None:
            return kept
        flags = [Input(name=n, kind="category", levels=NO_YES) for n in FLAGS if n not in values]
        extra = read_inputs(ColumnReader(table, self.declared, self.findings), flags)
        items = [item for item in items if not item.levels or item.name in FLAGS]
        items += [flag for flag in flags if flag.name in extra]
        frame = as_values(stacked(values | extra, items, len(table)), items).reindex(range(len(table)))
        excluded = exclusions(frame, self.declared.include, cases)
        self.findings.notes.append(f"The table's columns allow these exclusions: {'; '.join(excluded) or 'none'}.")
        for reason, rows in excluded.items():
            self._leave_out("excluded", reason, rows & kept, table)
            kept &= ~rows
        return kept

    def _require_honest_inputs(self, items: Sequence[Input], values: Values, outcome: np.ndarray) -> None:
        allowed = {key(name) for name in (*self.stock, *self.declared.allow)}
        if telling := giveaways([item for item in items if key(item.name) not in allowed], values, outcome):
            names = ", ".join(telling)
            raise UserError(
                f"These columns give the outcome away, since each alone tells a level from the others: {names}. "
                f"Leave them out with the dictionary line `ignore: [{names}]`. If they really are known before the "
                f"outcome and are not part of its definition, say `allow: [{names}]`."
            )

    def _finish(
        self,
        table: Table,
        items: list[Input],
        values: Values,
        outcome: np.ndarray,
        patient: np.ndarray,
        kept: np.ndarray,
        resolved: dict[str, Any],
    ) -> Cohort:
        if not kept.any():
            self.findings.stop()
            raise UserError(f"No row is left: {', '.join(f'{what} {count}' for what, count in self.flow.items())}.")
        required = {name for name, entry in self.stock.items() if "optional" not in entry}
        layout = {name: getattr(self.declared, name) for name in Layout.model_fields} | {"sides": self.sides}
        complete = bool(self.declared.extends) and required <= set(values)
        dictionary = Dictionary(study=self.study, built_in=complete, inputs=tuple(items), **layout | resolved)
        return Cohort(
            dictionary,
            as_values(stacked(values, items, len(table)).T.compress(kept, axis=1).T, items).reindex(range(kept.sum())),
            outcome[kept],
            same_rows([patient[kept]]),
            table.rows[kept],
            flow=self.flow | {"analysed": int(kept.sum())},
            assumptions=(*self.table.notes, *self.findings.assumptions()),
        )


def _for_follow_up(declared: Declaration) -> Declaration:
    """With the group among the inputs, as a category, and nothing inferred.

    Nothing says when an undeclared column was measured, and a later value would give a forecast away.
    """
    inputs = declared.inputs
    group = next((name for name in inputs if key(name) == key(declared.group)), declared.group)
    if group:
        item = inputs.get(group, Input(name=group, column=group)).model_copy(update={"kind": "category"})
        inputs = inputs | {group: item} if group in inputs else {group: item} | inputs
    return declared.model_copy(update={"inputs": inputs, "group": group, "infer": False})


def _settled(item: Input, values: Values) -> Input:
    """The input as this cohort has it."""
    if item.kind == "integer" and (np.floor(values[item.name]) < values[item.name]).any():
        item = item.model_copy(update={"kind": "number"})
    if item.derive == "absent":
        item = item.model_copy(update={"parts": tuple(part for part in item.parts if part in values)})
    return item

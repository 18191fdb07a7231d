"""The largest tables that we read."""

from carpal.errors import UserError

LIMITS = {
    "rows": 1_000_000,
    "columns": 2_000,
    "cells": 50_000_000,
    "bytes": 500_000_000,
    "bytes when unpacked": 1_000_000_000,
}
MARGIN = 100  # rows for titles, the header and notes


def require_within(amount: int, what: str) -> None:
    if amount > LIMITS[what]:
        raise UserError(
            f"It has more than {LIMITS[what]:,} {what}, which is the limit. Keep only what the study needs."
        )


def require_shape(rows: int, columns: int) -> None:
    require_within(rows, "rows")
    require_within(columns, "columns")
    require_within(rows * columns, "cells")

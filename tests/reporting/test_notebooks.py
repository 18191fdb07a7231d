from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[2] / "notebooks"
each_notebook = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@each_notebook
def test_a_notebook_is_committed_without_outputs(path):
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(nbformat.read(path, 4)))


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_and_every_cell_shows_something(path, quick_run, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(path, 4)
    code_cells(notebook)[0].source += f"\n%reload_kedro --env quick --params output_dir={quick_run}"
    NotebookClient(notebook, timeout=180, resources={"metadata": {"path": FOLDER}}).execute()
    assert all(cell.outputs for cell in code_cells(notebook)[1:])
    shown = [output.get("data", {}) for cell in code_cells(notebook) for output in cell.outputs]
    assert any("image/svg+xml" in data for data in shown)

"""Copying a finished run from the cache to the folders that people read."""

import os
import shutil
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, TypeAdapter, ValidationError

from carpal.errors import UserError
from carpal.project import study_of
from carpal.project.cache import Slot
from carpal.project.keys import file_key
from carpal.runtime.files import replacing

MANIFEST = "published.json"
REPLACED = "replaced"
PATIENT_FOLDERS = ("01_cohorts", "02_model_input", "03_models", "04_points", REPLACED)


class Entry(BaseModel):
    """One published file."""

    dataset: str
    key: str
    sha256: str | None
    simulated: bool

    @property
    def precious(self) -> bool:
        """What may have been handed on or cited, and what another version could not make again."""
        cited = self.dataset.endswith("_metrics") or "_report_" in self.dataset
        return self.dataset.endswith("_bundle") or (cited and not self.simulated)


_ENTRIES = TypeAdapter(dict[str, Entry])


def read_manifest(folder: Path) -> dict[str, Entry]:
    """What runs have published in `folder`, by relative path."""
    try:
        entries = _ENTRIES.validate_json((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError:
        raise UserError(
            f"{folder / MANIFEST} is not carpal's list of results, or is damaged. Move it, or set another output_dir."
        ) from None
    return {name: entry for name, entry in entries.items() if (folder / name).is_file()}


def refuse_to_bury(folder: Path, simulated: set[str]) -> None:
    """Stop studies that have no file from replacing the results of real patients."""
    real = {study_of(entry.dataset) for entry in read_manifest(folder).values() if not entry.simulated}
    if forgotten := sorted(real & simulated):
        study = forgotten[0]
        raise UserError(
            f"{folder} holds the {study} results of a real cohort, and this run names no file for that study, so it "
            f"would replace them with simulated ones. Add --params {study}.file=YOUR_FILE, or set another output_dir."
        )


def hide_from_git(folder: Path) -> None:
    """Make a folder for patients' rows. It may lie in a repository that knows nothing of it."""
    if not (folder / ".gitignore").exists():
        with replacing(folder / ".gitignore") as scratch:
            scratch.write_text("*\n", encoding="utf-8")


def publish(
    folder: Path, slots: dict[str, Slot], keys: dict[str, str], simulated: set[str], drafts: Path
) -> list[Path]:
    """Publish `slots`, and withdraw their studies' other files whose keys are no longer those in `keys`.

    Returns the files kept under a dated name: the precious, and anything that a run did not write as it now stands.
    """
    before = read_manifest(folder)
    sources, entries = {}, {}
    for dataset, slot in slots.items():
        for public, cached in slot.files().items():
            name = public.relative_to(folder).as_posix()
            sources[name] = cached
            entries[name] = Entry(
                dataset=dataset,
                key=keys[dataset],
                sha256=file_key(cached),
                simulated=study_of(dataset) in simulated,
            )
    studies = {study_of(dataset) for dataset in slots}
    stale = [
        name
        for name, entry in before.items()
        if name not in entries and study_of(entry.dataset) in studies and entry.key != keys.get(entry.dataset)
    ]
    found = {name: file_key(folder / name) for name in (*entries, *stale)}
    changed = [name for name, entry in entries.items() if found[name] != entry.sha256]
    disposable = {name for name, entry in before.items() if not entry.precious and entry.sha256 == found.get(name)}
    precious = [name for name in (*changed, *stale) if (folder / name).exists() and name not in disposable]
    after = {name: entry for name, entry in before.items() if name not in stale} | entries

    # Everything that needs disk space happens before the first result is touched; only renames follow.
    with TemporaryDirectory(".partial", dir=drafts) as scratch:
        moves = {folder / name: _copy(sources[name], Path(scratch, str(n))) for n, name in enumerate(changed)}
        moves[folder / MANIFEST] = Path(scratch, "manifest")
        moves[folder / MANIFEST].write_bytes(_ENTRIES.dump_json(after, indent=1))
        for target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            if not os.access(target.parent, os.W_OK):
                raise PermissionError(13, "Permission denied", str(target.parent))
        for top in {name.partition("/")[0] for name in changed} | ({REPLACED} if precious else set()):
            if top in PATIENT_FOLDERS:
                hide_from_git(folder / top)
        kept = [_keep(folder / name, folder / REPLACED) for name in precious]
        # Should the renames be cut short, the next run knows every file as ours, and finishes them.
        with replacing(folder / MANIFEST) as interim:
            interim.write_bytes(_ENTRIES.dump_json(entries | before, indent=1))
        for name in stale:
            (folder / name).unlink()
        for target, draft in moves.items():
            draft.replace(target)
    return kept


def _copy(source: Path, target: Path) -> Path:
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)
    return target


def _keep(path: Path, shelf: Path) -> Path:
    written = datetime.fromtimestamp(path.stat().st_mtime)
    return _copy(path, shelf / f"{path.stem}_{written:%Y-%m-%d_%H%M%S}_{(file_key(path) or '')[:6]}{path.suffix}")

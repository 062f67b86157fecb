"""Importing as the doors do, and the sample stores."""

import gzip
from pathlib import Path

from recollate.curate.scratch import scratch_folder
from recollate.shapes.imports import ImportResult
from recollate.transfer.importing import Import
from recollate.transfer.parcel import open_parcel
from tests.home import read, write

SAMPLES = Path(__file__).with_name("samples")


def read_in(workspace, path, **options):
    with scratch_folder(workspace) as scratch, open_parcel(str(path), scratch) as parcel:
        return Import(workspace, parcel, **options)


def previewed(home, path, **options):
    home.catch_up()
    return ImportResult.previewed(read_in(home.workspace, path, **options))


def imported(home, path, preview=None, **options):
    home.catch_up()
    return ImportResult.carried_out(read_in(home.workspace, path, **options), home.author, preview)


def outcomes(result):
    return {entry.name: entry.outcome for entry in result.entries}


def text_of(home, reference):
    return read(Path(home.memory(reference).path))


def sample_database(folder, name):
    return write(folder / name, gzip.decompress((SAMPLES / f"{name}.gz").read_bytes()))

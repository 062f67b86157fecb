"""Which models are used, and where their files come from."""

from dataclasses import dataclass
from pathlib import Path

from recollate.curate.preferences import MODELS_FOLDER, require_models_extra
from recollate.errors import Unavailable

EMBEDDING = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NLI = "cross-encoder/nli-deberta-v3-xsmall"
# The rules' weights were fitted to these very files, and a branch can be changed.
_REVISIONS = {
    EMBEDDING: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    NLI: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")


@dataclass(frozen=True)
class Shelf:
    """The folder of each model."""

    embedding: Path
    nli: Path


def find_models(folder: str = "") -> Shelf:
    """In `folder`, or else in Hugging Face's cache, which is filled if it lacks them."""
    require_models_extra()
    if folder:
        return Shelf(_in_folder(EMBEDDING, folder), _in_folder(NLI, folder))
    return Shelf(cached(EMBEDDING) or _download(EMBEDDING), cached(NLI) or _download(NLI))


def download_models(folder: str = "") -> Shelf:
    """Into `folder`, laid out as `find_models` reads it, or else into Hugging Face's cache."""
    if not folder:
        return find_models()
    require_models_extra()
    for name in (EMBEDDING, NLI):
        if not all((_place(name, folder) / file).is_file() for file in FILES):
            _download(name, _place(name, folder))
    return find_models(folder)


def _place(name: str, folder: str) -> Path:
    return Path(folder).expanduser().absolute() / name.partition("/")[2]


def _in_folder(name: str, folder: str) -> Path:
    place = _place(name, folder)
    for file in FILES:
        if not (place / file).is_file():
            raise Unavailable(
                f"The model file {place / file} is missing. Run `recollate models` to fill that "
                f"folder, or change the setting {MODELS_FOLDER}."
            )
    return place


def cached(name: str) -> Path | None:
    """This asks nobody: once the files are here, no request is made."""
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(name, file, revision=_REVISIONS[name]) for file in FILES]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _download(name: str, place: Path | None = None) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        paths = [
            hf_hub_download(name, file, revision=_REVISIONS[name], local_dir=place, token=False)
            for file in FILES
        ]
    except Exception as error:  # the client's errors, its HTTP library's and the disk's
        cause = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
        raise Unavailable(
            f"The model {name} could not be downloaded from Hugging Face: {cause}. Run `recollate "
            f"models` when the network is back, or set {MODELS_FOLDER} to a folder that holds it."
        ) from error
    return Path(paths[0]).parent

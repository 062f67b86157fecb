"""With the real models, where `recollate models` has fetched them. No test downloads."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from recollate.curate.preferences import MODELS_FOLDER, USE_MODELS, set_preference
from recollate.curate.purging.purge import purge
from recollate.errors import Unavailable
from recollate.store.model_results import ModelResults
from recollate.suggest.models.shelf import EMBEDDING, FILES, NLI, cached, find_models
from tests.home import write
from tests.suggest.stores import found, jot, stems

HAS_EXTRA = bool(find_spec("tokenizers"))
# Looked up on import, before a test's HOME hides the cache.
DOWNLOADS = [cached(name) for name in (EMBEDDING, NLI)] if HAS_EXTRA else [None]
needs_extra = pytest.mark.skipif(not HAS_EXTRA, reason="the extra `models` is not installed")


@pytest.fixture
def folder(tmp_path):
    if not all(DOWNLOADS):
        pytest.skip("the models are not here: run `recollate models`")
    for name, place in zip((EMBEDDING, NLI), DOWNLOADS, strict=True):
        (tmp_path / Path(name).name).symlink_to(place)
    return tmp_path


@pytest.fixture
def models_on(home, folder):
    set_preference(home.workspace, MODELS_FOLDER, str(folder))
    set_preference(home.workspace, USE_MODELS, "true")


def run(*arguments, before=""):
    program = f"import sys\n{before}\nfrom recollate.cli.main import main\nmain()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_without_the_extra_the_rules_work_and_the_models_are_refused(home, tmp_path):
    for name in ("a", "b"):
        jot(home, name, "Backups run at night.", folder=tmp_path)
    hide = "sys.modules.update(numpy=None, tokenizers=None, huggingface_hub=None)"

    assert "says the same" in run("check", tmp_path, before=hide).stdout
    for arguments in (["check", tmp_path, "--models"], ["settings", "set", USE_MODELS, "on"]):
        refused = run(*arguments, before=hide)
        assert refused.returncode == 1
        assert "pip install '.[models]'" in refused.stderr


@needs_extra
def test_a_failed_download_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))

    refused = run("models")

    assert refused.returncode == 1
    assert f"{EMBEDDING} could not be downloaded" in refused.stderr


@needs_extra
def test_a_folder_with_missing_or_broken_files_is_named(tmp_path):
    from recollate.suggest.models.judge import Judge

    with pytest.raises(Unavailable, match=r"config\.json is missing"):
        find_models(str(tmp_path))
    for name in (EMBEDDING, NLI):
        for file in FILES:
            write(tmp_path / Path(name).name / file, "<html>")

    with pytest.raises(Unavailable, match="cannot be read"):
        Judge(find_models(str(tmp_path)), ModelResults(tmp_path)).likeness([("a", "b")])


@needs_extra
def test_among_many_vectors_each_finds_its_twin():
    import numpy as np

    from recollate.suggest.models.nearest import nearest

    chance = np.random.default_rng(1)
    rows = np.repeat(chance.normal(size=(1_000, 32)), 2, 0) + chance.normal(0, 0.05, (2_000, 32))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)

    assert [near[0][0] for near in nearest(rows, 1)] == [at ^ 1 for at in range(2_000)]


def test_inference_heeds_direction_and_word_order_and_is_worked_out_once(folder):
    from recollate.suggest.models.judge import Judge

    batches = []
    judge = Judge(find_models(str(folder)), ModelResults(folder), lambda: batches.append(1))
    pairs = [
        ("A man is eating pizza.", "A man eats something."),
        ("A man eats something.", "A man is eating pizza."),
        ("The dog chased the cat.", "The cat chased the dog."),
        ("[SEP] word " * 500, ""),
    ]
    follows, open_ended, turned, _ = judge.infer(pairs)
    assert min(follows.entailment, open_ended.neutral, turned.contradiction) > 0.8
    batches.clear()

    assert judge.infer(pairs)[0].entailment == follows.entailment
    assert batches == []


def test_the_models_see_what_words_cannot(home, models_on):
    jot(home, "brevity", "Keep your replies brief and skip the introduction.")
    jot(home, "breve", "Mantén tus respuestas breves y omite la introducción.")
    jot(home, "office", "The team meets in the Oslo office.")
    jot(home, "meetings", "The team holds all its meetings online and has no office.")

    assert [sorted(stems(each)) for each in found(home, "duplicate")] == [["breve", "brevity"]]
    assert [sorted(stems(each)) for each in found(home, "conflict")] == [["meetings", "office"]]


def test_a_purge_deletes_what_the_models_made_of_the_text(home, models_on):
    jot(home, "office", "The team meets in the Oslo office.")
    jot(home, "lunch", "Lunch is served on the roof.")
    found(home, "conflict")
    assert list(home.workspace.folder.glob("model-results*"))

    home.do(purge, home.memory("office").id, "office")

    assert not list(home.workspace.folder.glob("model-results*"))


def test_damaged_results_are_worked_out_again(tmp_path):
    write(tmp_path / "model-results.db", "no database " * 100)
    results = ModelResults(tmp_path)
    assert results.get([b"key"]) == {}

    results.put({b"key": b"answer"})

    assert results.get([b"key", b"other"]) == {b"key": b"answer"}

"""The command that fetches the local models."""

from contextlib import closing

from recollate.cli.options import AsJson
from recollate.cli.plumbing import say_json
from recollate.cli.terminal import remark, say


def models(as_json: AsJson = False) -> None:
    """Download the small local models, unless they are here."""
    from recollate.curate.preferences import MODELS_FOLDER, USE_MODELS, get_preference
    from recollate.curate.workspace import Workspace
    from recollate.suggest.models.shelf import EMBEDDING, NLI, download_models

    with closing(Workspace()) as workspace, workspace.reading() as session:
        folder = get_preference(session, MODELS_FOLDER)
    shelf = download_models(folder)
    places = {EMBEDDING: shelf.embedding, NLI: shelf.nli}
    if as_json:
        say_json({"models": [{"name": name, "path": str(path)} for name, path in places.items()]})
        return
    for name, path in places.items():
        say(f"{name}\n  {path}")
    remark(f"Use them with `recollate check --models` or `recollate settings set {USE_MODELS} on`.")

"""Commands for the tokens of agents and scripts."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, workspace_as_it_is
from recollate.cli.terminal import remark, say, say_table
from recollate.cli.user import id_of
from recollate.errors import Invalid, NotFound

if TYPE_CHECKING:
    from recollate.curate.workspace import Workspace
    from recollate.shapes.team import NewToken, Token, TokenList

User = Annotated[str | None, typer.Option(metavar="NAME", help="Whose, in a team.")]


def create(
    label: Annotated[
        str | None, typer.Argument(metavar="[LABEL]", help="Such as the laptop that it is for.")
    ] = None,
    user: User = None,
    script: Annotated[
        bool, typer.Option("--script", help="Open the JSON API too, not only the MCP tools.")
    ] = False,
    read_only: Annotated[bool, typer.Option("--read-only", help="Refuse every change.")] = False,
    project: Annotated[
        list[str] | None,
        typer.Option(metavar="P", help="Only this one, by name or git remote. Can be repeated."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a token for an agent or a script, and print it once."""
    from recollate.shapes.team import NewToken
    from recollate.store.team_tables import TokenKind
    from recollate.team.tokens import create_token

    kind = TokenKind.SCRIPT if script else TokenKind.AGENT
    with workspace_as_it_is() as workspace:
        token, secret = create_token(
            workspace,
            _only_person(workspace) if user is None else id_of(workspace, user),
            label or "unlabelled",
            kind=kind,
            read_only=read_only,
            project_ids=[_project_id(workspace, each) for each in project] if project else None,
        )
        with workspace.reading() as session:
            made = NewToken.of(session, token, token=secret)
    answer(made, as_json, _say_new)


def list_tokens(user: User = None, as_json: AsJson = False) -> None:
    """List the tokens that are not revoked, newest first."""
    from recollate.shapes.team import Token, TokenList
    from recollate.team.tokens import live_tokens

    with workspace_as_it_is() as workspace, workspace.reading() as session:
        rows = live_tokens(session, None if user is None else id_of(workspace, user))
        listed = TokenList(tokens=[Token.of(session, token) for token, _ in rows])
    answer(listed, as_json, _say_list)


def revoke(
    token_id: Annotated[str, typer.Argument(metavar="ID", help="As `token list` shows it.")],
    as_json: AsJson = False,
) -> None:
    """Refuse a token from now on."""
    from recollate.shapes.team import Token
    from recollate.team.tokens import revoke_token

    with workspace_as_it_is() as workspace:
        row = revoke_token(workspace, token_id)
        with workspace.reading() as session:
            token = Token.of(session, row)
    answer(token, as_json, lambda _: say(f"Revoked token {token.id}: {token.label}"))


def _only_person(workspace: "Workspace") -> str:
    from recollate.team.people import all_people

    with workspace.reading() as session:
        present = [person.id for person in all_people(session) if person.removed is None]
    if len(present) > 1:
        raise Invalid("A token acts for one person. Say whom with --user NAME.")
    return present[0] if present else workspace.owner_id


def _project_id(workspace: "Workspace", reference: str) -> str:
    """A team's project can be named by its remote before any agent has saved in it."""
    from recollate.curate.remote_projects import project_of_remote
    from recollate.files.remotes import looks_like_remote
    from recollate.store.scopes import find_scope

    try:
        with workspace.reading() as session:
            return find_scope(session, reference).id
    except NotFound:
        if workspace.is_team and looks_like_remote(reference):
            return project_of_remote(workspace, reference).id
        raise


def _say_new(made: "NewToken") -> None:
    """The secret alone on standard output, for `$(recollate token create)`."""
    remark(f"Token {made.id} ({_rights(made)}). It is shown only now:")
    say(made.token)


def _say_list(listed: "TokenList") -> None:
    say_table([(t.id, t.user, t.label, _last_use(t), _rights(t)) for t in listed.tokens])
    if not listed.tokens:
        remark("No tokens. `recollate token create LABEL` makes one.")


def _rights(token: "Token") -> str:
    reach = f"only {', '.join(token.projects)}" if token.projects else "all projects"
    return f"{token.kind}, {'read-only' if token.read_only else 'read-write'}, {reach}"


def _last_use(token: "Token") -> str:
    if token.last_used is None:
        return "never used"
    return f"used {datetime.fromisoformat(token.last_used).astimezone():%Y-%m-%d %H:%M}"

"""Commands for a team's people. None reads the disk: the operator's memory is not the team's."""

import getpass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import answer, workspace_as_it_is
from recollate.cli.terminal import can_ask, remark, require_consent, say, say_table
from recollate.cli.text_file import read_text
from recollate.errors import Invalid
from recollate.plurals import counted

if TYPE_CHECKING:
    from recollate.curate.workspace import Workspace
    from recollate.shapes.team import AdmittedUser, RemovedUser, UserList


class RoleName(StrEnum):
    """As `store.tables.Role`, which would load the database for `--help`."""

    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"


Name = Annotated[str, typer.Argument(metavar="NAME")]
PasswordStdin = Annotated[
    bool,
    typer.Option("--password-stdin", help="Read the password from there, and print no link."),
]


def add(
    name: Name,
    role: Annotated[
        RoleName, typer.Option(metavar="R", help="viewer, editor or owner. The first is an owner.")
    ] = RoleName.EDITOR,
    password_stdin: PasswordStdin = False,
    returning: Annotated[
        bool, typer.Option("--returning", help="Bring back someone who was removed.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Add a person, and print a link that sets their password.

    The first one makes the workspace a team's. There is no way back.
    """
    from recollate.store.tables import Role
    from recollate.team import people
    from recollate.team.founding import found_team
    from recollate.team.names import checked_name

    name = checked_name(name)
    password_hash = _hash_from_stdin() if password_stdin else None
    with workspace_as_it_is() as workspace:
        founds, left = not workspace.is_team, 0
        if returning:
            person = people.bring_back(workspace, name, Role(role))
        else:
            if founds and can_ask(as_json):
                _ask_before_founding(workspace)
            left = found_team(workspace)
            try:
                person = people.add_person(workspace, name, Role(role))
            except people.NameOfTheRemoved as refusal:
                refusal.add_note("If this is the same person, give --returning.")
                raise
        added = _admit(workspace, person.id, password_hash, founded_team=founds, sources_left=left)
    answer(added, as_json, _say_added)


def list_users(
    removed: Annotated[bool, typer.Option("--removed", help="Those who were removed.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the people and their roles."""
    from recollate.shapes.team import UserList

    with workspace_as_it_is() as workspace, workspace.reading() as session:
        listed = UserList.of(session, removed=removed)
    answer(listed, as_json, _say_list)
    if not (listed.users or as_json or removed):
        remark("Nobody has an account. `recollate user add NAME` makes the first owner of a team.")


def set_role(
    name: Name, role: Annotated[RoleName, typer.Argument(metavar="ROLE")], as_json: AsJson = False
) -> None:
    """Make a person a viewer, an editor or an owner."""
    from recollate.shapes.team import User
    from recollate.store.tables import Role
    from recollate.team import people

    with workspace_as_it_is() as workspace:
        user = User.of(people.set_role(workspace, id_of(workspace, name), Role(role)))
    answer(user, as_json, lambda _: say(f"{user.name} now has the role {user.role}."))


def reset(name: Name, password_stdin: PasswordStdin = False, as_json: AsJson = False) -> None:
    """End a person's password and sign-ins, and print a link that sets a new one."""
    with workspace_as_it_is() as workspace:
        person_id = id_of(workspace, name)
        user = _admit(workspace, person_id, _hash_from_stdin() if password_stdin else None)
    answer(user, as_json, _say_reset)


def remove(name: Name, as_json: AsJson = False) -> None:
    """End a person's sign-ins and tokens. Their changes and their memory stay."""
    from recollate.shapes.team import RemovedUser
    from recollate.team import people

    with workspace_as_it_is() as workspace:
        person = people.remove_person(workspace, id_of(workspace, name))
        with workspace.reading() as session:
            kept = people.count_own_memories(session, person.id)
    answer(RemovedUser.of(person, memories_kept=kept), as_json, _say_removed)


def id_of(workspace: "Workspace", name: str) -> str:
    from recollate.team.people import find_person

    with workspace.reading() as session:
        return find_person(session, name).id


def _hash_from_stdin() -> str:
    from recollate.team.passwords import hash_new_password

    given = getpass.getpass() if can_ask(as_json=False) else read_text("-").rstrip("\r\n")
    if "\n" in given or "\r" in given:
        raise Invalid("Standard input must hold one line, the password.")
    return hash_new_password(given)


def _ask_before_founding(workspace: "Workspace") -> None:
    from recollate.store.checkpoints import newest_change_id

    with workspace.reading() as session:
        if not newest_change_id(session):
            return
    require_consent(
        "This workspace is in use by one person. As a team's, it wants passwords and no longer "
        "follows the agents' folders under this HOME, whose history goes to the first owner. "
        "There is no way back; `recollate workspace add` makes a separate one.",
        "Make it a team's?",
    )


def _admit(
    workspace: "Workspace", person_id: str, password_hash: str | None, **more: object
) -> "AdmittedUser":
    from recollate.shapes.team import AdmittedUser
    from recollate.team.accounts import reset_password
    from recollate.team.people import present_person
    from recollate.web.running import public_address

    base = public_address(workspace)  # a faulty RECOLLATE_URL must not cost anyone a password
    code = reset_password(workspace, person_id, password_hash)
    with workspace.reading() as session:
        person = present_person(session, person_id)
    return AdmittedUser.of(person, link=code and f"{base}/password?code={code}", **more)


def _say_added(user: "AdmittedUser") -> None:
    if user.founded_team:
        left = counted(user.sources_left, "source")
        say(f"This workspace is now a team's. {left} left it; no file was touched.")
    say(f"Added {user.name}, with the role {user.role}.")
    _say_link(user)


def _say_reset(user: "AdmittedUser") -> None:
    say(f"The old password and the sign-ins of {user.name} have ended. Their tokens keep working.")
    _say_link(user)


def _say_link(user: "AdmittedUser") -> None:
    from recollate.team.accounts import PASSWORD_LINK_DAYS

    if user.link:
        say(f"This link sets their password, once, within {PASSWORD_LINK_DAYS} days:")
        say(f"\n  {user.link}\n")


def _say_list(listed: "UserList") -> None:
    say_table(
        [
            (each.name, each.role, "" if each.has_password or each.removed else "no password yet")
            for each in listed.users
        ]
    )


def _say_removed(user: "RemovedUser") -> None:
    say(f"Removed {user.name}. Their sign-ins and tokens have ended; their changes stay.")
    if user.memories_kept:
        kept = counted(user.memories_kept, "memory")
        say(
            f"The scope user:{user.name} keeps its {kept}, which no agent gets any more. "
            "Owners can read, move or forget what is there."
        )
    else:
        say("They had no user-wide memory.")

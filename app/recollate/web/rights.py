"""Who may use each route. One that is not listed here is refused to everybody."""

from dataclasses import dataclass
from enum import Enum, auto

from recollate.curate.workspace import Workspace
from recollate.errors import Forbidden
from recollate.store.tables import Role
from recollate.team.visitor import Visitor


class Door(Enum):
    OPEN = auto()  # no sign-in
    BROWSER = auto()
    API = auto()  # a browser, or a script's token
    TOOLS = auto()  # any token


@dataclass(frozen=True)
class Rule:
    door: Door
    role: Role = Role.VIEWER
    needs_every_project: bool = False
    is_for_one_person: bool = False  # it works on the configs of the server's own agents

    def admit(self, visitor: Visitor, workspace: Workspace) -> None:
        token = visitor.token
        if self.is_for_one_person and workspace.is_team:
            raise Forbidden(
                "A team's agents are set up where they run, with `recollate connect AGENT "
                "--server URL`."
            )
        if visitor.is_agent and self.door != Door.TOOLS:
            raise Forbidden(
                "An agent's token opens only the tools, at /mcp. For this API, make one with "
                "`recollate token create --script`."
            )
        if not visitor.role.includes(self.role):
            raise Forbidden(
                f"This takes the role {self.role}, and {visitor.person.name} has the role "
                f"{visitor.role} here. An owner can change that."
            )
        if token and token.read_only and self.role != Role.VIEWER:
            raise Forbidden(visitor.why_read_only)
        if token and token.project_ids is not None and self.needs_every_project:
            raise Forbidden("This reaches beyond the projects to which the token is limited.")


_ROUTES: dict[Rule, str] = {
    Rule(Door.OPEN): """
        GET /healthz
        GET /api/v1/openapi.json
        GET /sign-in
        POST /sign-in
        GET /password
        POST /password
        GET /join
        POST /join
        POST /sign-out
    """,
    Rule(Door.TOOLS): """
        POST /mcp
        GET /mcp/whoami
        GET /mcp/start
    """,
    Rule(Door.TOOLS, Role.EDITOR): """
        POST /mcp/compact
        POST /mcp/import
    """,
    Rule(Door.API): """
        GET /api/v1/memories
        GET /api/v1/memories/{ref:path}
        GET /api/v1/scopes
        GET /api/v1/export.zip
        GET /api/v1/changes
        GET /api/v1/changes.csv
        GET /api/v1/revert-agent
        GET /api/v1/review/held/{id}
        POST /api/v1/review/held/{id}/comments
        GET /api/v1/review
        GET /api/v1/review/memories/{ref:path}
        POST /api/v1/review/memories/{ref:path}/comments
        GET /api/v1/checkpoints
        GET /api/v1/checkpoints/{ref}
        GET /api/v1/suggestions
    """,
    Rule(Door.API, needs_every_project=True): """
        GET /api/v1/context/{agent}
        GET /api/v1/sees
        GET /api/v1/corrections/{change}
    """,
    Rule(Door.API, Role.EDITOR): """
        POST /api/v1/memories
        PATCH /api/v1/memories/{ref:path}
        POST /api/v1/memories/{ref:path}/pin
        POST /api/v1/memories/{ref:path}/unpin
        POST /api/v1/memories/{ref:path}/forget
        POST /api/v1/memories/{ref:path}/unforget
        POST /api/v1/memories/{ref:path}/move
        POST /api/v1/memories/{ref:path}/status
        POST /api/v1/memories/{ref:path}/rate
        POST /api/v1/memories/pin
        POST /api/v1/memories/unpin
        POST /api/v1/memories/forget
        POST /api/v1/memories/unforget
        POST /api/v1/memories/move
        POST /api/v1/changes/{id}/revert
        POST /api/v1/revert-agent
        POST /api/v1/review/held/{id}/approve
        POST /api/v1/review/held/{id}/reject
        POST /api/v1/review/held/{id}/undo
        POST /api/v1/review/memories/{ref:path}/accept
        POST /api/v1/review/memories/{ref:path}/revert
        POST /api/v1/review/accept-low-risk
        POST /api/v1/review/undo
        POST /api/v1/checkpoints
        POST /api/v1/checkpoints/{ref}/restore
        POST /api/v1/suggestions/{id}/fix
        POST /api/v1/suggestions/{id}/reject
        POST /api/v1/suggestions/{id}/snooze
        POST /api/v1/suggestions/{id}/reopen
    """,
    Rule(Door.API, Role.EDITOR, needs_every_project=True): """
        POST /api/v1/import
        POST /api/v1/corrections/preview
        POST /api/v1/corrections
        POST /api/v1/corrections/{change}/add/{agent}
    """,
    Rule(Door.BROWSER): """
        GET /
        GET /events
        GET /overview
        GET /palette
        GET /switch
        GET /memories
        GET /memories/rows
        GET /memories/withheld
        GET /memories/{memory_id}
        GET /memories/{memory_id}/history
        GET /memories/{memory_id}/compare
        GET /changes
        GET /changes.csv
        GET /revert-agent
        GET /changes/older
        GET /changes/{change_id}
        GET /changes/{change_id}/files/{memory_id}
        GET /review
        GET /review/low-risk
        POST /review/comments
        POST /review/held/{held_id}/comments
        POST /review/comments/{comment_id}/remove
        GET /checkpoints
        GET /checkpoints/{checkpoint_id}
        GET /as-of
        GET /import
        GET /corrections/{change_id}
        GET /suggestions
        GET /suggestions/fix
        GET /suggestions/health
        GET /suggestions/tidy-up
        GET /next-session
        GET /next-session/of/{memory_id}
        GET /settings
        GET /settings/account
        GET /settings/account/password
        POST /settings/account/password
        POST /settings/account/sign-ins/revoke
        POST /settings/account/sign-ins/revoke-others
        GET /settings/tokens
        GET /settings/tokens/new
        POST /settings/tokens/new
        GET /settings/tokens/{token_id}/revoke
        POST /settings/tokens/{token_id}/revoke
        GET /settings/agents
        GET /settings/suggestions
        GET /export
        GET /export.zip
    """,
    Rule(Door.BROWSER, Role.EDITOR): """
        GET /memories/new
        POST /memories/new
        GET /memories/homes
        POST /memories/draft-check
        GET /memories/{memory_id}/edit
        POST /memories/{memory_id}/edit
        POST /memories/{memory_id}/redact
        POST /memories/{memory_id}/clear-reason
        POST /memories/{memory_id}/rate
        POST /memories/{memory_id}/lines/check
        POST /memories/{memory_id}/lines/uncheck
        POST /false-alarms
        POST /false-alarms/withdraw
        POST /memories/pin
        POST /memories/unpin
        POST /memories/forget
        POST /memories/unforget
        POST /memories/move-dialog
        POST /memories/move
        POST /memories/status-dialog
        POST /memories/status
        POST /ratings/{rating_id}/withdraw
        POST /changes/{change_id}/revert
        POST /review/accept
        POST /review/accept-batch
        POST /review/accept-low-risk
        POST /review/revert
        POST /review/undo
        POST /review/held/{held_id}/approve
        GET /review/held/{held_id}/edit
        POST /review/held/{held_id}/edit
        POST /review/held/{held_id}/reject
        POST /review/held/{held_id}/undo
        POST /revert-agent
        POST /checkpoints
        POST /checkpoints/{checkpoint_id}/restore
        GET /correct
        POST /correct
        POST /import
        POST /corrections/{change_id}/add
        POST /suggestions/preview
        POST /suggestions/approve
        POST /suggestions/reject
        POST /suggestions/snooze
        POST /suggestions/undo
        POST /suggestions/check
        POST /next-session/fix
    """,
    Rule(Door.BROWSER, Role.OWNER): """
        GET /memories/{memory_id}/purge
        POST /memories/{memory_id}/purge
        GET /review/held/{held_id}/purge
        POST /review/held/{held_id}/purge
        POST /recovery/dismiss
        GET /suggestions/tidy-up/run
        POST /suggestions/tidy-up/run
        GET /suggestions/tidy-up/text
        POST /suggestions/tidy-up/cancel
        POST /suggestions/tidy-up/settings
        GET /settings/people
        GET /settings/people/{person_id}/role
        POST /settings/people/{person_id}/role
        GET /settings/people/{person_id}/reset
        POST /settings/people/{person_id}/reset
        GET /settings/people/{person_id}/remove
        POST /settings/people/{person_id}/remove
        GET /settings/invitations
        POST /settings/invitations
        POST /settings/invitations/{invitation_id}/revoke
        POST /settings/folders
        POST /settings/folders/remove
        POST /settings/sources/{source_id}/gone
        POST /settings/sources/{source_id}/relocate-dialog
        POST /settings/sources/{source_id}/relocate
        POST /settings/sources/{source_id}/share
        POST /settings/suggestions
        POST /settings/agents/switch
        POST /settings/agents/budget
        POST /settings/agents/hold
    """,
    Rule(Door.BROWSER, Role.OWNER, is_for_one_person=True): """
        POST /next-session/auto-memory
        GET /settings/agents/{kind}/connect
        POST /settings/agents/{kind}/connect
        POST /settings/agents/{kind}/disconnect
    """,
}

RULES = {
    line.strip(): rule for rule, lines in _ROUTES.items() for line in lines.strip().splitlines()
}

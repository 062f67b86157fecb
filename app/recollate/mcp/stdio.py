"""The tools on standard input and output, for the project of one folder."""

from mcp.server.mcpserver import Context

from recollate.curate.safekeeping.upkeep import Upkeep, back_up_soon
from recollate.curate.workspace import Workspace
from recollate.mcp.lanes import MustWait, is_hurried
from recollate.mcp.protocol import client_name
from recollate.mcp.server import build_server
from recollate.recall.caller import Caller, Reception


def run_on_stdio(workspace: Workspace, kind: str | None, folder: str) -> None:
    reception = Reception(workspace)

    def identify(context: Context) -> tuple[Workspace, Caller]:
        meet = reception.at_hand if is_hurried.get() else reception.in_folder
        if (caller := meet(client_name(context) or kind or "", kind, folder)) is None:
            raise MustWait
        return reception.view_for(caller), caller

    upkeep = Upkeep(workspace.file)
    upkeep.start()
    try:
        build_server(identify, may_hurry=True).serve_stdio(kind)
    finally:
        upkeep.stop()
    back_up_soon(workspace.file)  # for an agent whose sessions are all short

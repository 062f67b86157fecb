"""What `serve` prints once the console answers."""

import os
import sys
import threading
import webbrowser
from typing import TYPE_CHECKING

from recollate.cli.plumbing import say_json
from recollate.cli.terminal import say

if TYPE_CHECKING:
    from recollate.curate.workspace import Workspace
    from recollate.web.running import Address


def greet_one_person(
    workspace: "Workspace", address: "Address", state: str, *, no_browser: bool, as_json: bool
) -> None:
    fresh = address.sign_in_link(workspace)
    if as_json:
        say_json({"url": address.url, "link": fresh})
    else:
        say(f"Recollate is {state}. This link signs a browser in, once, within ten minutes:")
        say(f"\n  {fresh}\n")
    if not no_browser and _has_screen():
        # A link of its own, so that the printed one stays good.
        arguments = [address.sign_in_link(workspace)]
        threading.Thread(target=webbrowser.open, args=arguments).start()


def greet_without_link(
    workspace: "Workspace", address: "Address", state: str, *, as_json: bool
) -> None:
    """A team server's output, like a service's, ends up in a log that others may read."""
    from recollate.team.first_owner import first_owner_command, lacks_owner

    with workspace.reading() as session:
        command = first_owner_command(workspace.name) if lacks_owner(session) else None
    if as_json:
        say_json({"url": address.url, "link": None, "first_owner": command})
    elif command:
        say(f"Recollate is {state} at {address.url}, for a team that has no owner yet.")
        say(f"Make the first, and open the link that this prints:\n\n  {command}\n")
    elif workspace.is_team:
        say(f"Recollate is {state} at {address.url}, for a team.")
    else:
        say(f"Recollate is {state} at {address.url}. `recollate` signs a browser in.")


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )

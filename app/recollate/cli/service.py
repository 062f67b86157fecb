"""`recollate service`: the console at login, so that the history has no gaps."""

from recollate.cli.console import Port
from recollate.cli.options import AsJson
from recollate.cli.plumbing import say_json
from recollate.cli.terminal import say


def install(port: Port = None, as_json: AsJson = False) -> None:
    """Start the console now and at each login, with systemd or launchd."""
    from recollate.agents.agent import Machine
    from recollate.service import installing
    from recollate.service.job import SECRETS, console_job

    machine = Machine.current()
    supervisor = installing.supervisor_of(machine)
    installing.install(supervisor, console_job(machine, port))
    left_out = [name for name in SECRETS if machine.variables.get(name)]
    if as_json:
        say_json({"path": supervisor.path, "log": supervisor.log, "left_out": left_out})
        return
    say("The console starts now, and at each login. `recollate` signs a browser in.")
    say(f"Its file: {supervisor.path}\nIts log:  {supervisor.log}")
    for name in left_out:
        say(f"{name} is a secret, so it is not in that file, and the service runs without it.")


def uninstall(as_json: AsJson = False) -> None:
    """Stop the service, and no longer start it at login. Memory and history stay."""
    from recollate.agents.agent import Machine
    from recollate.service import installing

    supervisor = installing.supervisor_of(Machine.current())
    was_there = installing.uninstall(supervisor)
    if as_json:
        say_json({"path": supervisor.path, "removed": was_there})
    else:
        say(f"Stopped, and removed {supervisor.path}." if was_there else "No service is installed.")

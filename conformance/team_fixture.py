"""The same memories on a team's server, with the throw-away HOME as a laptop."""

import json
import subprocess
import sys
from contextlib import closing

from fixture import Fixture

from recollate.agents.agent import Machine
from recollate.curate.remote_projects import project_of_remote
from recollate.curate.workspace import Workspace
from recollate.store.tables import Role
from recollate.team.people import add_person
from recollate.team.tokens import create_token

_RECOLLATE = (sys.executable, "-m", "recollate")


class TeamFixture(Fixture):
    """Its commands run on the server."""

    def close(self) -> None:
        self._server.terminate()
        self._server.wait()

    def _make_project(self) -> str:
        origin = ["remote", "add", "origin", "git@example.com:acme/shop.git"]
        subprocess.run(["git", "-C", self.project, *origin], check=True, env={})
        with closing(Workspace(self._data, Machine(str(self.home)))) as workspace:
            person = add_person(workspace, "Ada", Role.OWNER)
            self._token = create_token(workspace, person.id, "laptop")[1]
            return project_of_remote(workspace, "https://example.com/acme/shop").id

    def _connect(self, agent: str) -> None:
        self._server = subprocess.Popen(
            [*_RECOLLATE, "serve", "--no-browser", "--port", "0", "--json"],
            env={"HOME": str(self._data), "RECOLLATE_HOME": str(self._data)},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._server.stdout
        url = json.loads(self._server.stdout.readline())["url"]
        subprocess.check_output(
            [*_RECOLLATE, "connect", agent, "--server", url, "--token-stdin"],
            cwd=self.project,
            env={"HOME": str(self.home), "RECOLLATE_HOME": f"{self._data} on the laptop"},
            input=self._token.encode(),
        )

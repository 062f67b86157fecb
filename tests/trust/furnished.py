"""A workspace with something on every screen, and given words in every place that takes any."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from recollate.curate.checkpoint import save_checkpoint
from recollate.curate.correct.choices import Choices
from recollate.curate.correct.correct import correct
from recollate.curate.correct.coverage import coverage_for
from recollate.curate.correct.fact import Fact
from recollate.curate.correct.record import Correcting
from recollate.curate.forget import forget
from recollate.curate.pin import pin
from recollate.curate.rate import rate
from recollate.curate.sources import add_folder
from recollate.curate.status import set_status
from recollate.files.visible import without_invisible
from recollate.recall import tidy
from recollate.review.comments import add_comment
from recollate.review.held_decisions import comment_on_held
from recollate.standing import Standing, Verdict
from recollate.store.tables import Role
from recollate.suggest.tidy.draft import Draft
from recollate.team.invitations import invite
from recollate.team.tokens import create_token
from recollate.web.views.held import item_of
from tests.agent import Agent, switch_on
from tests.correcting import RIGHT, WRONG
from tests.holding import held, hold
from tests.home import TOKEN, append, note, write
from tests.member import Member
from tests.model import NEW, OLD, patch_draft
from tests.remote_agent import RemoteAgent
from tests.trust.crawl import Ask


@dataclass(frozen=True)
class Furnished:
    project: Path
    ids: dict[str, str]  # by the word that each name starts with
    topic: str
    correction: int
    held: int

    @property
    def starts(self):
        """Where a crawl begins, and what it could not find by itself."""
        edited, claim = self.ids["edited"], {"wrong": RIGHT, "right": "No port", "source": "Ada"}
        pages = [f"/memories/{each}" for each in self.ids.values()] + [
            f"/memories/{self.ids['state']}?view=ages",
            f"/memories/{self.ids['leaked']}/compare",
            f"/memories/{self.ids['pinned']}?view=raw",
            "/memories?q=one+bait&shelf=all&type=&sort=name&source=&status=",
            "/memories?shelf=forgotten",
            f"/review?item={item_of(self.held)}",
            f"/review?item={edited}",
            "/checkpoints/1",
            "/as-of?date=2999-01-01&scope=",
            f"/correct?{urlencode(claim)}&scope=everywhere",
            "/suggestions?rule=tidy-up&doubtful=1",
            f"/next-session?{urlencode({'project': self.project, 'phrase': 'one'})}",
        ]
        parts = [
            "/palette?q=old",
            "/memories/rows?offset=1",
            "/changes/older?before=9&day=",
            f"/memories/{edited}/history?before=99",
            f"/changes/{self.correction}/files/{self.ids['api']}",
        ]
        stale = {"revision": "1", "name": "edited", "description": "Mine", "text": "Mine"}
        return [
            *(Ask.of("GET", address) for address in pages),
            *(Ask.of("GET", address, is_by_htmx=True) for address in parts),
            Ask("POST", f"/memories/{edited}/edit", stale, is_by_htmx=True),
            Ask("POST", "/memories/unforget", {"id": self.ids["leaked"]}, is_by_htmx=True),
        ]


def furnish(home, words="plain", body=""):
    """`words` must do for a file's name. `body` is added to the texts."""
    project = home.project(f"shop {words}")
    folder, text = home.auto_memory(project.name), f"{words}\n\n{body}\n"
    texts = {
        "old": f"{OLD} {words}\nAsk in the channel.\n",
        "new": f"{NEW} {words}\n",
        "api": f"{WRONG}. {text}",
        "pinned": f"See [[nowhere {words}]] and [[old]]. {text}",
        **{word: f"The {word} one. {text}" for word in ("retired", "doubted", "edited")},
        "gone": f"Nobody needs that. {words}\n",
        "leak": f"{words} {TOKEN} {words}\n",
        "leaked": f"{words} {TOKEN}\n",
    }
    paths = {word: folder / f"{word} {words}.md" for word in texts}
    for word, path in paths.items():
        write(path, note(f"{word} {words}", f"On {word} {words}", texts[word], type=f"t {words}"))
    pointers = (f"- [{words}](<{path.name}>) — {word} {words}\n" for word, path in paths.items())
    write(folder / "MEMORY.md", "".join(pointers) + f"- [{words}](lost.md) — {words}\n")
    paths["state"] = write(folder / "now.md", f"---\nkind: state\nupdated: 2020-01-01\n---\n{text}")
    write(project / "CLAUDE.md", f"{text}\n@missing{words}.md\n")
    write(project / "AGENTS.md", f"For other agents: {words}\n")
    vanishing = write(home.path / f"notes {words}" / "tea.md", f"Tea at four. {words}\n").parent
    home.remember("stranded", project=f"moved {words}")
    home.catch_up()
    add_folder(home.workspace, str(vanishing))
    home.catch_up()
    ids = {word: home.memory(path).id for word, path in paths.items()}

    home.do(save_checkpoint, f"Before {words}")
    shutil.rmtree(vanishing)
    (project.parent / f"moved {words}").rmdir()
    append(paths["edited"], f"More {words}\n")
    home.catch_up()
    home.do(pin, [ids["pinned"]])
    home.do(set_status, [ids["doubted"]], Standing.SUSPECT, words)
    home.do(rate, ids["doubted"], Verdict.USEFUL, words)
    home.do(add_comment, ids["edited"], f"Comment {words}")
    fact = Fact(WRONG, f"{RIGHT} {words}", words, "")
    wanted = Correcting(fact, coverage_for(home.workspace, everywhere=True), None)
    correction = home.do(correct, wanted, Choices()).outcome.change_id

    agent = Agent(home, words, project)
    topic = _draft_a_fix(home, agent, ids, words)
    agent.save(f"saved {words}", f"Invoices go out monthly. {text}", f"Invoices {words}")
    ids["saved"] = home.memory(f"saved {words}").id
    agent.feedback(ids["pinned"], "stale", words)
    agent.checkpoint(words)
    hold(home)
    agent.save(f"held {words}", f"Backups run at night. {text}", f"Backups {words}")
    home.do(comment_on_held, held(home)[0], words)
    hold(home, "off")
    # Last, or the same words could not be saved.
    home.do(forget, [ids["gone"], ids["leaked"]])
    home.do(set_status, [ids["retired"]], Standing.SUPERSEDED, words, ids["new"])
    assert home.suggestions(rules=["tidy-up"], doubtful=None)
    return Furnished(project, ids, topic, correction, held(home)[0])


def make_it_a_team(home, words="plain"):
    """Gives its owner. A person's name takes no markup but an apostrophe."""
    owner, editor = Member(home, "Ada' bait", Role.OWNER), Member(home, "Bob' bait")
    switch_on(home)
    create_token(home.workspace, owner.person.id, words)
    invite(home.workspace, owner.person.id, Role.VIEWER, label=words)
    RemoteAgent(home, editor, client=words).save(
        f"remote {words}", "Staging resets daily.", "Staging"
    )
    return owner


def _draft_a_fix(home, agent, ids, words):
    """A model's words may hold nothing invisible."""
    page, words = agent.call(tidy.next_page, None), without_invisible(words)
    while not (ids["old"] in page and ids["new"] in page):
        page = agent.call(tidy.next_page, re.search(r'cursor "(\S+)"', page)[1])
    topic = re.search(r'cursor "(\w+)\.', page)[1]
    draft = patch_draft(home, ids["old"], ids["new"], why=words, new=f"Thursdays {words}")
    agent.call(tidy.suggest, topic, Draft(**draft))
    return topic

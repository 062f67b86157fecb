"""Which other scopes a change in the widest one bears on, so that not all are read again.

Those that cite the memory, link to it, or say something like it. It can also tip a close call
between two others, by making a word less rare. That waits for the next day's look at everything.
"""

import logging
import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from sqlalchemy import String, bindparam, cast, func, or_
from sqlmodel import Session, col, select

from recollate.agents.dialect import Dialect
from recollate.agents.registry import DIALECTS
from recollate.curate.preferences import USE_MODELS, get_preference
from recollate.curate.workspace import Workspace
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.links import loose_key
from recollate.files.paths import stem_of
from recollate.store.alike import holding_words
from recollate.store.kept_query import KeptQuery
from recollate.store.memories import IS_MEMORY, PRESENT, WITHHELD
from recollate.store.scopes import mark_all_stale, mark_touched, widest_scope_id
from recollate.store.search_words import plain_words
from recollate.store.settings import get_setting, put_setting
from recollate.store.suggestion_tables import State, Suggestion
from recollate.store.tables import Json, Link, Memory, Source, Status, Touch
from recollate.store.versions import version_data
from recollate.suggest.caches import versions
from recollate.suggest.note import read_notes
from recollate.suggest.pairs.clashes import clash_between
from recollate.suggest.pairs.copies import weighty
from recollate.suggest.pairs.entries import FEWEST_TERMS, statement_of
from recollate.suggest.pairs.odds import odds_of
from recollate.suggest.pairs.statement import Sentence, Statement
from recollate.suggest.rules import forgotten_returned

log = logging.getLogger(__name__)

Test = Callable[[Statement], bool]  # of a memory elsewhere

_PASSED_ON = "rules_passed_on"  # the id of the last change whose ripples are marked
_FEW_FILES = 500  # so few are all read again in a moment
_MOST_TOUCHES, _MOST_SEARCHES = 40, 60  # past these, all are read again too
_CANDIDATES = 16, 64, 256, 1_024  # of one search, in turn
_QUERY_WORDS = 32
# Each is below what any rule asks for.
_LEAST_ODDS, _LEAST_SHARED, _LEAST_REPEATED = 0.25, 0.3, 0.5
_NEWEST_TOUCHES = KeptQuery(
    select(Touch)
    .where(Touch.scope_id == bindparam("scope"), Touch.change_id > bindparam("since"))
    .order_by(col(Touch.change_id).desc())
    .limit(bindparam("limit"))
)


def has_ripples(session: Session) -> bool:
    return bool(_touches(session, 1))


def mark_ripples(workspace: Workspace) -> None:
    """It searches without the write lock."""
    with workspace.reading() as session:
        if not (touches := _touches(session, _MOST_TOUCHES + 1)):
            return
        scope_ids = None
        try:
            if len(touches) <= _MOST_TOUCHES and _is_worth_a_search(session):
                scope_ids = _affected(session, touches)
        except Exception:  # as with a rule, one odd text must not stop all the rest
            log.exception("The search for affected scopes failed")
    with workspace.writing() as session:
        if scope_ids is None:
            mark_all_stale(session)
        else:
            mark_touched(session, scope_ids)
        put_setting(session, _PASSED_ON, touches[0].change_id)


def _touches(session: Session, limit: int) -> list[Touch]:
    """Newest first."""
    since, widest = get_setting(session, _PASSED_ON, 0), widest_scope_id(session)
    return _NEWEST_TOUCHES.copies(session, Touch, scope=widest, since=since, limit=limit)


def _is_worth_a_search(session: Session) -> bool:
    """The models find likenesses that no search for words would."""
    is_large = session.exec(select(Memory.key).offset(_FEW_FILES).limit(1)).first() is not None
    return is_large and not get_preference(session, USE_MODELS)


def _affected(session: Session, touches: list[Touch]) -> set[str] | None:
    """None for all."""
    scope_ids: set[str] = set()
    searches: list[tuple[str, Test]] = []
    for touch in {touch.memory_key: touch for touch in touches}.values():  # the first of each
        memory = session.get_one(Memory, touch.memory_key)
        old = _document(session, touch.before, touch.before_version)
        new = _document(session, vars(memory), memory.version_id)
        scope_ids.update(_citing(session, memory, (touch.before or touch.after)["path"]))
        if memory.is_index:
            continue
        scope_ids.update(_linking(session, _link_keys(old) ^ _link_keys(new)))
        if new and not (memory.withheld or memory.problem):
            searches += _searches(old, new, _dialect(session, memory))
    if len(searches) > _MOST_SEARCHES:
        return None
    for text, is_alike in searches:
        if (found := _search(session, text, is_alike)) is None:
            return None
        scope_ids |= found
    return scope_ids


def _searches(old: Document | None, new: Document, dialect: Dialect) -> list[tuple[str, Test]]:
    """One for each new sentence, and for a memory one for the whole."""
    ours = _statement(new)
    known = {each.text for each in _sentences(_statement(old))} if old else set()
    added = [each for each in _sentences(ours) if each.text not in known]
    if dialect.is_instructions:
        return [(each.text, partial(_repeats, each)) for each in added]
    whole = f"{ours.name} {ours.whole}", partial(_are_alike, ours)
    return [whole, *((each.text, partial(_clashes, ours)) for each in added)]


def _dialect(session: Session, memory: Memory) -> Dialect:
    return DIALECTS[session.get_one(Source, memory.source_id).dialect]


def _document(session: Session, state: Json | None, version_id: int | None) -> Document | None:
    if state is None or state["status"] != Status.NORMAL:
        return None
    return Document(text_of(version_data(session, version_id)), stem_of(state["path"]))


def _statement(document: Document) -> Statement:
    versions.pass_by(len(document.text))
    return Statement(document.name, document.description, document.body)


def _sentences(statement: Statement) -> list[Sentence]:
    return [statement.claims[0], *statement.sentences]


def _link_keys(document: Document | None) -> set[str]:
    return {loose_key(document.name), loose_key(document.stem)} if document else set()


def _linking(session: Session, keys: set[str]) -> Iterable[str]:
    query = select(Memory.scope_id).join(Link).where(col(Link.target_key).in_(keys), PRESENT)
    return session.exec(query.distinct())


def _citing(session: Session, memory: Memory, earlier_path: str) -> Iterable[str]:
    paths = func.json_each(Suggestion.paths).table_valued("value")
    cites = or_(
        select(paths.c.value).where(paths.c.value.in_([memory.path, earlier_path])).exists(),
        cast(col(Suggestion.evidence), String).contains(memory.id),
        col(Suggestion.rule) == forgotten_returned.RULE.name,  # which names only what is there
    )
    query = select(Suggestion.scope_id).where(Suggestion.state != State.EXPIRED, cites)
    return session.exec(query.distinct())


def _search(session: Session, text: str, is_alike: Test) -> set[str] | None:
    """It looks further while most that it finds are alike. None if there is no end of them."""
    words = sorted(dict.fromkeys(plain_words(text)), key=len, reverse=True)[:_QUERY_WORDS]
    elsewhere = PRESENT, IS_MEMORY, ~WITHHELD, Memory.scope_id != widest_scope_id(session)
    for limit in _CANDIDATES:
        found = _statements(session, holding_words(session, words, elsewhere, limit, many_fit=True))
        alike = [scope_id for scope_id, theirs in found if is_alike(theirs)]
        if 2 * len(alike) < limit:
            return set(alike)
    return None


def _statements(session: Session, memories: list[Memory]) -> Iterator[tuple[str, Statement]]:
    for note in read_notes(session, [(each, _dialect(session, each)) for each in memories]):
        versions.pass_by(len(note.document.text))
        yield note.memory.scope_id, statement_of(note)


def _repeats(line: Sentence, theirs: Statement) -> bool:
    ours = weighty(line)
    return any(
        len(ours & terms) >= max(FEWEST_TERMS, _LEAST_REPEATED * len(terms))
        for terms in map(weighty, theirs.sentences)
    )


def _clashes(ours: Statement, theirs: Statement) -> bool:
    return clash_between(ours, theirs) is not None


def _are_alike(ours: Statement, theirs: Statement) -> bool:
    shared = len(set(ours.words) & set(theirs.words))
    if shared and shared >= _LEAST_SHARED * math.sqrt(ours.term_count * theirs.term_count):
        return True
    is_brief = ours.is_brief and theirs.is_brief
    return is_brief and odds_of([(ours, theirs)], None)[0].at_fault >= _LEAST_ODDS

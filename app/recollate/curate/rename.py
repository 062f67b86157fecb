"""What follows a new name: the file's own name, its pointers, and the links that lead to it."""

import os
import re
from collections.abc import Mapping

from recollate.curate.indexes import as_written, indexes_for, paths_of
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.curate.writing.writes import is_linked
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.links import (
    file_links,
    link_stem,
    loose_key,
    quote_target,
    replace_spans,
    wiki_links,
)
from recollate.files.paths import relative_link, resolve_link, stem_for, stem_of
from recollate.store.history import data_before
from recollate.store.links import inbound_links
from recollate.store.tables import Link

# These would end a [[link]], or the YAML value that it stands in.
_UNFIT_FOR_LINK = re.compile(r"""[\[\]|#`"'\\]|:(?:\s|$)""")


def follow_rename(plan: Plan, step: Step, old: Document, new: Document) -> None:
    """The file is renamed only if it was named after the memory."""
    assert step.memory is not None
    old_path = step.after.path
    is_named_by_file = new.stem != old.stem
    if is_named_by_file or loose_key(old.stem) == loose_key(old.name):
        loads_by_name = os.path.basename(old_path) == plan.dialect(step).legacy_index
        if not (loads_by_name or is_linked(plan, step)):
            stem = _type_prefix(old, new.name) + stem_for(new.name)
            step.set(path=plan.free_path(os.path.dirname(old_path), stem, own=old_path))
        if is_named_by_file and stem_of(step.after.path) != new.name:
            step.document = new.with_value("name", new.name)
    _follow_pointers(plan, step, old.name, new.name)
    follow_links(plan, step)


def follow_links(plan: Plan, step: Step, since: int | None = None) -> None:
    """Rewrite the links that led to the memory as it was recorded, and no longer would.

    With `since`, links that were there before that change stay as they are.
    """
    assert step.memory is not None
    plan.need_whole(plan.source(step.memory.source_id))
    by_origin: dict[int, tuple[Step, list[Link]]] = {}
    for origin, link in inbound_links(plan.session, step.memory):
        if not origin.problem and not (since and _predates(plan, link, since)):
            by_origin.setdefault(origin.key, (plan.step(origin), []))[1].append(link)
    for origin_step, links in by_origin.values():
        if origin_step.after.present:
            _rewrite(origin_step, links, step, step.memory.path)


def carry_links(step: Step, old_path: str, moves: Mapping[str, str]) -> None:
    """Keep the links of a file that changes folder. `moves` has the new path for each old one."""
    document, edits = step.document, []
    for link in file_links(document.text):
        target = resolve_link(os.path.dirname(old_path), link.target)
        is_relative = not (os.path.isabs(link.target) or link.target.startswith("~/"))
        if is_relative and os.path.exists(target):
            address = relative_link(os.path.dirname(step.after.path), moves.get(target, target))
            lead = "./" if link.target.startswith("./") else ""
            edits.append((link.target_span, lead + quote_target(address)))
    if edits:
        step.document = document.with_text(replace_spans(document.text, edits))


def redirect_links(plan: Plan, leaving: list[Step], target: Step) -> None:
    """Lead the links to memories that are leaving to the one that stays."""
    by_path = ""
    if plan.dialect(target).links_by_path:
        root = plan.source(target.after.source_id).path
        by_path = relative_link(root, target.after.path).removesuffix(".md")
    for step in leaving:
        assert step.memory is not None
        by_origin: dict[Step, list[Link]] = {}
        for origin, link in inbound_links(plan.session, step.memory):
            if not (origin.problem or origin.is_index):
                by_origin.setdefault(plan.step(origin), []).append(link)
        for origin_step, links in by_origin.items():
            is_writable = origin_step.after.present and not plan.dialect(origin_step).read_only
            if is_writable and origin_step is not target:
                _rewrite(origin_step, links, target, step.after.path, by_path)


def _predates(plan: Plan, link: Link, change_id: int) -> bool:
    text = text_of(data_before(plan.session, link.memory_key, change_id))
    return any(
        old.target == link.target for old in (wiki_links if link.is_wiki else file_links)(text)
    )


def _type_prefix(document: Document, new_name: str) -> str:
    """`feedback_` of `feedback_tests.md`, which stays unless the new name brings its own."""
    prefix = document.stem[: len(document.type) + 1]
    is_prefixed = bool(document.type) and prefix.rstrip("-_") == document.type
    return prefix if is_prefixed and not new_name.lower().startswith(document.type) else ""


def _follow_pointers(plan: Plan, step: Step, old_name: str, new_name: str) -> None:
    assert step.before is not None
    for index_step in indexes_for(plan, [step]):
        index = index_step.index
        paths = as_written(index, paths_of(plan, [step]))
        titled = [p for p in index.find(paths) if loose_key(p.title) == loose_key(old_name)]
        index = index.retitled(titled, new_name)
        if step.after.path != step.before.path:
            index = index.retargeted(paths, step.after.path)
        index_step.index = index


def _rewrite(
    origin: Step, links: list[Link], target: Step, old_path: str, by_path: str = ""
) -> None:
    document = origin.document
    name, stem = target.document.name, stem_of(target.after.path)
    if by_path:
        name = stem = by_path
    still_lead_there = {loose_key(name), loose_key(stem)}
    wiki = {link.target for link in links if link.is_wiki}
    edits = []
    for link in wiki_links(document.text):
        if link.target in wiki and loose_key(link.target) not in still_lead_there:
            by_file = link_stem(link.target) != link.target
            by_name = not by_file and not _UNFIT_FOR_LINK.search(name)
            as_file = f"{stem}.md" if by_file else stem
            edits.append((link.target_span, name if by_name else as_file))
    if target.after.path != old_path:
        files = {link.target for link in links if not link.is_wiki}
        address = quote_target(relative_link(os.path.dirname(origin.after.path), target.after.path))
        edits += [
            (at.target_span, address) for at in file_links(document.text) if at.target in files
        ]
    origin.document = document.with_text(replace_spans(document.text, edits))

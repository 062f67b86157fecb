"""The words that take something back, or call it open or done, in ten languages."""

import re
from functools import cached_property

from recollate.suggest.caches import recent_text_cache
from recollate.suggest.likeness import CJK_CHARACTER

_LETTER = "a-zà-ÿа-яё"
_WORD = re.compile(f"[{_LETTER}]+")
_OTHER_LETTER = re.compile(f"[{_LETTER.removeprefix('a-z')}]")
_ONLY_LETTERS = bytes(code if bytes([code]).isalpha() else ord(" ") for code in range(256))


class Cue:
    """Phrases, with commas between them. Outside Chinese, Japanese and Korean, whole words."""

    def __init__(self, phrases: str) -> None:
        listed = sorted((each.strip() for each in phrases.split(",")), key=len, reverse=True)
        spaced = [each for each in listed if _WORD.search(each)]
        unspaced = [re.escape(each) for each in listed if not _WORD.search(each)]
        self._keys = {max(_WORD.findall(each), key=len) for each in spaced}
        self._unspaced = re.compile("|".join(unspaced) or "(?!)")
        start, end = rf"(?<![{_LETTER}\d/-])(?<!\w[_.])", rf"(?![{_LETTER}\d]|[-_]\w)"
        self._whole = f"{start}(?:{_any_of(spaced)}){end}"

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(f"{self._whole}|{self._unspaced.pattern}", re.IGNORECASE)

    @cached_property
    def _regex_of_words(self) -> re.Pattern[str]:
        return re.compile(self._whole, re.IGNORECASE)

    def may_be_in(self, text: str) -> bool:
        """Many times faster than a search, and most texts need no more."""
        words, has_cjk = _words_of(text)
        return not self._keys.isdisjoint(words) or (has_cjk and bool(self._unspaced.search(text)))

    def search(self, text: str) -> re.Match[str] | None:
        return self._regex_for(text).search(text) if self.may_be_in(text) else None

    def matches(self, text: str) -> list[re.Match[str]]:
        return list(self._regex_for(text).finditer(text)) if self.may_be_in(text) else []

    def without(self, text: str) -> str:
        return self._regex_for(text).sub(" ", text)

    def _regex_for(self, text: str) -> re.Pattern[str]:
        return self._regex if self._unspaced.search(text) else self._regex_of_words


@recent_text_cache
def _words_of(text: str) -> tuple[frozenset[str], bool]:
    lower, is_ascii = text.lower(), text.isascii()
    if is_ascii or not _OTHER_LETTER.search(lower):  # the same, several times faster
        words = lower.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split()
    else:
        words = _WORD.findall(lower)
    return frozenset(words), not is_ascii and bool(CJK_CHARACTER.search(text))


def _any_of(phrases: list[str]) -> str:
    """Grouped by first letter, since a search tries the alternatives one by one at every place."""
    rests: dict[str, list[str]] = {}
    for phrase in phrases:
        rest = r"[\s*_]++".join(map(re.escape, re.split(r"\s+", phrase[1:])))
        rests.setdefault(phrase[0], []).append(rest)
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rests[first])})" for first in rests) or "(?!)"


CORRECTION = Cue("""
    correction, corrections, retraction, erratum, errata, amendment, reversal,
    korrektur, richtigstellung, rectificatif, corrección, correção, correzione, поправка,
    訂正, 更正, 勘误, 纠正, 订正, 정정""")
RETRACTED = Cue("""
    corrected, retracted, superseded, obsolete, outdated, out of date, stale, reversed, reverted,
    withdrawn, overturned, refuted, disproven, disproved, amended, revised, deprecated, invalidated,
    korrigiert, veraltet, überholt, obsolète, périmé, obsoleto, obsoleta, corregido, superado,
    desactualizado, desatualizado, superato, устарело, устарел, устарела,
    撤回, 廃止, 陳腐化, 过时, 過時, 作废, 废弃, 推翻, 철회, 폐기, 대체됨""")
UPDATE = Cue("""
    update, updated, edit, addendum, postscript, outcome, resolution, status, follow-up, later,
    current state,
    nachtrag, aktualisierung, mise à jour, statut, actualización, estado, atualização,
    aggiornamento, обновление, статус,
    追記, 更新, 状態, ステータス, 补充, 状态, 업데이트, 갱신, 상태""")
# Never bare "wrong" or "stale", which reviews say of code.
TAKEN_BACK = Cue("""
    was wrong, were wrong, is wrong, are wrong, itself wrong, now wrong, proved wrong, was false,
    is false, now false, was incorrect, is incorrect, was mistaken, was a mistake, misdiagnosed,
    was half, was incomplete, was overstated, was too strong,
    misdiagnosis, red herring, is stale, are stale, now stale, went stale, outdated, out of date,
    obsolete, superseded, supersedes, retracted, retract, withdrawn, withdraw, overturned, reversed,
    reverted, refuted, disproven, disproved, no longer, anymore, not true, disregard,
    war falsch, ist falsch, nicht mehr, veraltet, überholt, était faux, est faux, n'est plus,
    obsolète, era incorrecto, ya no, obsoleto, obsoleta, estava errado, não é mais, já não,
    era sbagliato, non è più, больше не, неверно, устарело, устарел,
    誤りだった, は間違い, は誤り, 間違いだった, 間違っていた, は古い, 撤回, 廃止, もはや,
    不要になった, 是错的, 是错误的, 有误, 不再, 过时, 過時, 作废, 推翻,
    틀렸, 잘못된, 더 이상, 폐기, 철회, 대체됐""")
ABOVE = Cue("""
    above, this note, this memory, this entry, oben, obige, ci-dessus, arriba, acima, sopra, выше,
    上記, 上の, 前述, 上述, 上面, 上文, 위의, 위 내용, 상기""")
OWN_EARLIER = Cue("""
    my earlier, my original, my first, my previous, my initial, my interim, my old, i was wrong,
    i had said, i said, i wrote, i claimed, earlier claim, original claim, earlier note,
    original diagnosis, earlier conclusion, original conclusion,
    当初の, 以前の記述, 之前的结论, 原先的, 이전 결론, 처음에""")
GONE = Cue("""
    removed, deleted, dropped, retired, abandoned, is gone, are gone, no longer exists,
    no longer exist, no longer used, no longer read, entfernt, gelöscht, supprimé, supprimée,
    eliminado, eliminada, removido, removida, rimosso, удалён, удален,
    削除済, 削除した, 削除され, 廃止, 已删除, 已移除, 已废弃,
    삭제됨, 제거됨, 삭제했, 제거했, 폐기""")
_STILL_OPEN = """
    todo, todos, to-do, not yet, in progress, in-progress, wip, awaiting, unresolved, unfixed,
    unmerged, unimplemented, still open, remains open, open issue, open issues, open bug,
    open question, open questions, open item, open items, open pr, not started, not implemented,
    not merged, not built, yet to be, is planned, still needs, still pending, next up, up next,
    is next, are next, next steps, under review,
    noch nicht, noch offen, ausstehend, in arbeit, geplant, pas encore, en cours, en attente,
    à faire, pendiente, todavía no, aún no, en curso, pendente, ainda não, em andamento,
    non ancora, in corso, da fare, ещё не, еще не, в работе,
    未対応, 未実装, 未完了, 未着手, 未解決, 未修正, 未マージ, 保留, 対応中, 作業中, 進行中,
    待办, 尚未, 未完成, 未实现, 未修复, 进行中, 待修复, 待实现,
    미구현, 미완료, 미해결, 미착수, 진행 중, 진행중, 보류"""
STILL_OPEN = Cue(_STILL_OPEN)
# The rest are also said of jobs, locks and requests.
OPEN = Cue(f"""{_STILL_OPEN},
    pending, in flight, waiting on, waiting for, blocked on, blocked by, uncommitted, is open,
    left open, not fixed, not done, planned, deferred, outstanding, in review,
    予定, 예정, 대기 중""")
DONE = Cue("""
    done, resolved, fixed, shipped, merged, landed, completed, complete, implemented, closed,
    finished, released, deployed, solved, delivered, decided, settled, ruled, declined,
    erledigt, behoben, abgeschlossen, umgesetzt, terminé, terminée, résolu, corrigé, livré,
    resuelto, completado, completada, terminado, implementado, resolvido, concluído, concluída,
    corrigido, risolto, completato, исправлено, готово, завершено, решено, opgelost, javítva,
    完了, 解決済, 対応済, 実装済, 修正済, マージ済, 解消, 已完成, 已修复, 已解决, 已实现, 已合并,
    已上线, 완료, 해결됨, 수정됨, 구현됨, 머지됨, ✅""")
DENIAL = Cue("""
    not, never, isn't, wasn't, doesn't, no longer, nicht, kein, pas, não, не,
    ではな, 不是, 并非, 아니""")
# What makes a statement a wish, a condition or its own opposite.
HEDGE = Cue("""
    not, never, nothing, neither, nor, isn't, wasn't, hasn't, doesn't, don't, didn't, won't,
    cannot, can't, if, unless, until, once, when, whenever, whether, before, will, would, should,
    could, must, might, be, being, get, gets, consider, propose, proposed, suggest, suggested,
    recommend, partly, partially, half, nicht, wenn, falls, soll, pas, si, quand, cuando, não,
    quando, non, не, если, ない, たら, 場合, べき, 完了後, 如果, 应该, 没有,
    않, 경우, 되면, 해야""")
RENAME = Cue("""
    rename, renamed, renames, renaming, umbenannt, renommé, renommée, renombrado, renombrada,
    renomeado, renomeada, rinominato, переименован, переименована,
    リネーム, 改名, 改称, 名称変更, 重命名, 更名, 리네임, 이름 변경, 이름을 변경, 개명""")
MOVE = Cue("""
    moved, migrated, switched, replaced, relocated, migration, ersetzt, umgestellt, migriert,
    verschoben, remplacé, migré, déplacé, reemplazado, migrado, migramos, movido, substituído,
    sostituito, заменён, заменен, перешли,
    移行, 移動, 置き換え, 置換, 迁移, 替换, 改用, 이전했, 이동, 교체, 전환, 마이그레이션""")
CHANGE = Cue("""
    changed, increased, raised, bumped, upgraded, lowered, reduced, decreased, downgraded, updated,
    moved, switched, migrated, extended, geändert, erhöht, changé, augmenté, cambiado, aumentado,
    alterado, cambiato, изменён, изменен,
    変更, 引き上げ, 更新, 增加, 改为, 改成, 升级, 调整, 변경, 상향, 업그레이드""")
ADDITION = Cue("""
    added, add, adding, granted, grant, granting, attached, also needs, also requires, now needs,
    now requires, needed, needs, required, requires, missing, lacked, lacks, gave,
    hinzugefügt, ergänzt, fehlte, ajouté, manquait, añadido, agregado, faltaba, adicionado,
    aggiunto, добавлен, 追加, 付与, 不足, 添加, 新增, 缺少, 授予, 추가, 부여, 누락""")

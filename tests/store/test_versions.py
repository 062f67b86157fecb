import random

from sqlalchemy import func
from sqlmodel import select

from recollate.curate.forget import forget
from recollate.curate.purging.purge import purge
from recollate.files.disk import digest
from recollate.store.tables import Version
from recollate.store.versions import each_version, packed_after, rewrite_versions, version_data
from tests.home import append, note, write


def noise(rng, size):
    return rng.randbytes(size // 2).hex(" ", 3)[:size] + "\n"


def stored(home, reference):
    with home.workspace.reading() as session:
        own = Version.memory_key == home.memory(reference).key
        digests = dict(session.exec(select(Version.id, Version.digest).where(own)).all())
        texts = {id_: data for id_, _, data in each_version(session, own)}
        assert {id_: digest(data) for id_, data in texts.items()} == digests
        assert {id_: version_data(session, id_) for id_ in texts} == texts
        return list(texts.values())


def test_a_growing_log_costs_little_more_than_its_text_and_every_version_is_near(home):
    home.indexed("log")
    rng, key, texts, previous = random.Random(1), home.memory("log").key, {}, None
    data = noise(rng, 5_000).encode()
    with home.workspace.writing() as session:
        for id_ in range(100, 400):
            texts[id_] = data = data + noise(rng, 200).encode()
            row = packed_after(session, previous, data)
            session.add(Version(id=id_, memory_key=key, digest="", secret=False, **row))
            previous = id_
        assert session.exec(select(func.sum(func.length(Version.packed)))).one() < 3 * len(data)
        bases = dict(session.exec(select(Version.id, Version.base_id)).all())
        for id_ in texts:
            assert version_data(session, id_) == texts[id_]
            steps, at = 0, id_
            while at := bases[at]:
                steps += 1
            assert steps <= 30


def test_a_file_that_shrinks_and_grows_keeps_every_text(home):
    rng, path, texts = random.Random(2), home.auto_memory() / "log.md", []
    for size in (9_000, 9_500, 10, 0, 4_096, 20_000, 5_000):
        texts.append(noise(rng, size).encode()[:size])
        write(path, texts[-1])
        home.catch_up()
    assert stored(home, "log") == texts


def test_a_purge_keeps_todays_text_though_it_was_a_difference(home):
    path = write(home.auto_memory() / "log.md", note("log", body=noise(random.Random(3), 9_000)))
    for line in ("One.\n", "Two.\n", "Three.\n"):
        append(path, line)
        home.catch_up()
    home.do(purge, home.memory("log").id, "log")
    assert stored(home, "log") == [path.read_bytes()]


def test_a_purge_takes_a_pointer_out_of_differences_too(home):
    index = write(home.auto_memory() / "MEMORY.md", noise(random.Random(4), 9_000))
    for name in ("first", "quokka", "later", "last"):
        home.indexed(name)
    home.do(forget, [quokka := home.memory("quokka").id])
    home.do(purge, quokka, "quokka")
    texts = stored(home, index)
    assert texts[-1] == index.read_bytes()
    assert not any(b"quokka" in text for text in texts)


def test_a_long_text_that_was_just_read_is_not_given_for_its_rewritten_version(home):
    rng, path = random.Random(3), home.auto_memory() / "log.md"
    for _ in range(2):
        write(path, noise(rng, 120_000))
        home.catch_up()
    first, _ = stored(home, path)
    with home.workspace.writing() as session:
        memory = home.memory(path)
        rewrite_versions(session, memory.key, {memory.version_id: first + b"Scrubbed"})
        assert version_data(session, memory.version_id) == first + b"Scrubbed"

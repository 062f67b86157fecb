from contextlib import closing

from playwright.sync_api import expect

from tests.backups import another_machine, backed_up, contents, entries
from tests.home import TOKEN, note, write


def test_a_scope_is_exported_from_its_list_after_a_warning(home, tab):
    write(home.auto_memory() / "leak.md", note("leak", body=f"Use {TOKEN}\n"))
    home.remember("elsewhere", project="blog")
    home.indexed("deploy")
    page = tab.page
    tab.visit(f"/memories?scope={home.scope().id}")
    page.get_by_role("link", name="Export this scope…").click()
    expect(page.get_by_text("left out, with their pointers: 1")).to_be_visible()

    page.get_by_label("Contents").select_option("full")
    expect(page.get_by_text("today's text of “leak”")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download with the secrets").click()

    assert download.value.suggested_filename.startswith("recollate-shop-full-")
    files = sorted(name for name in entries(download.value.path()) if name.endswith(".md"))
    assert files == [f"shop/Claude Code/{name}.md" for name in ("MEMORY", "deploy", "leak")]


def test_a_backup_is_restored_from_the_import_page_but_not_by_a_script(
    home, tab, console, tmp_path
):
    with closing(another_machine(tmp_path)) as old:
        old.indexed("deploy")
        old.edit("deploy", text="Edited\n")
        backup, before = backed_up(old), contents(old)
    by_script = console.api.post("/api/v1/import", content=backup.read_bytes()).json()
    assert by_script["backup"] is None and by_script["counts"]["new"] == 1

    tab.visit("/import")
    tab.page.locator("#import-file").set_input_files(backup)
    tab.button("Restore it").click()
    tab.page.get_by_role("link", name="See them").click()

    expect(tab.page.locator("#rows")).to_contain_text("deploy")
    assert contents(home) == before

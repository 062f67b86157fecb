from tests.harm import AT_A_GLANCE, garble_table


def test_commands_alone_make_a_backup_and_tell_what_came_back(home, ask, run):
    home.indexed("tabs")
    database = home.workspace.file.path
    home.close()
    ask("pin", "tabs")
    AT_A_GLANCE["header"](database)
    assert "puts the newest sound backup in its place" in run("doctor").out
    listed = run("list", "--pinned", "--json")
    assert [each["name"] for each in listed.json["memories"]] == ["tabs"]
    for told in (listed.err, run("list").err, run("doctor").out):
        assert "its header is garbled" in told and "The history is back as of" in told


def test_a_command_that_reads_goes_on_after_it_has_met_damage(home, ask, run):
    home.indexed("tabs")
    database = home.workspace.file.path
    home.close()
    changes = ask("changes")
    garble_table(database, "touch")
    assert run("changes", "--json").json == changes


def test_reindex_replaces_what_doctor_finds_damaged(home, run):
    home.indexed("tabs")
    database = home.workspace.file.path
    home.close()
    garble_table(database, "tidyrun")
    assert "`recollate reindex`" in run("doctor").out
    assert "the history is lost" in run("reindex").err
    assert run("doctor").status == 0 and home.search("tabs") == ["tabs"]

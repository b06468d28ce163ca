def test_enrol_counts_what_it_added_and_list_what_can_be_read(staffroom, workspace, hands_folder):
    folder, where = hands_folder / "known" / "Bo", ["--workspace", workspace.folder]
    staffroom("writers", "enrol", "Bo", folder / "1.png", *where)
    run = staffroom("writers", "enrol", "Bo", folder, *where)
    assert (run.status, run.out.split()[-2:], len(run.errors)) == (0, ["Bo", "1"], 1)
    workspace.library.set_staff_space(workspace.hands.pages()["Bo"][0], 200)
    assert "Bo 1 1.png counts for nothing" in " ".join(staffroom("writers", "list", *where).out.split())

import pytest

from staffroom.core.scores.analysis.reasons import Reason


def test_detect_reads_a_page_that_seems_empty_and_its_journal_tells_the_two_apart(staffroom, blurred_file, tmp_path):
    command = ["accidentals", "detect", blurred_file, "--json", "--resume", tmp_path / "journal"]
    assert staffroom(*command).results[0]["reason"] == Reason.TOO_BLURRED
    assert staffroom(*command, "--has-music").results[0].get("reason") != Reason.TOO_BLURRED


def test_the_table_shows_the_staff_space(staffroom, score_file, detection):
    header, _, row = staffroom("accidentals", "detect", score_file).out.splitlines()
    assert ("staff space" in header, row.split()[-1]) == (True, f"{detection.page.to_json()['staff_space']:.1f}")


@pytest.mark.parametrize("command", ["enrol", "identify", "changes", "compare", "group"])
def test_the_writers_commands_read_a_page_that_seems_empty(staffroom, command, blurred_file, hands_folder):
    known = hands_folder / "known" / "Bo"
    staffroom("writers", "enrol", "Bo", known / "1.png")
    first = {"enrol": ["Cy"], "compare": [known / "2.png"], "group": [known]}.get(command, [])
    refused, read = (staffroom("writers", command, *first, blurred_file, *flag) for flag in ([], ["--has-music"]))
    assert refused.errors or Reason.TOO_BLURRED in refused.out
    assert (read.status, read.errors, Reason.TOO_BLURRED in read.out) == (0, [], False)

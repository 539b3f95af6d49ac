"""What repositories tell agents."""

import codecs

from tests.support.repositories import commit, make_repository
from tests.support.stage import run_command


def test_each_repositorys_guidance_reaches_the_agent_capped_and_through_no_link(shared_service, tmp_path):
    (outside := tmp_path / "outside.md").write_text("Not the repository's.")
    saved_on_windows = codecs.BOM_UTF8 + b"Use tabs.\r\nBe brief.\r\n"
    both = make_repository(tmp_path / "both", {"AGENTS.md": saved_on_windows, "CLAUDE.md": "Use spaces."})
    linked = make_repository(tmp_path / "linked", {"CLAUDE.md": "Test first.\n" + "x" * 100_000})
    (linked / "AGENTS.md").symlink_to(outside)
    commit(linked, {})
    key = run_command(shared_service, "cat", shared_service.project(both, linked, make_repository(tmp_path / "none")))

    shared_service.wait_for(key, state="completed")

    told = "\n".join(shared_service.output(key))
    assert "<guidance>\nUse tabs.\nBe brief.\n</guidance>" in told and "Test first." in told
    assert ("Use spaces." in told, "Not the repository's." in told, len(told) < 20_000) == (False, False, True)

"""1. A file in raw/ is never overwritten, each version is kept, and a missing file is no removal."""

from support.sample_sources import FERRY, FUEL, assert_sound, states


def test_every_version_is_kept_byte_for_byte(vault):
    versions = [b"\xef\xbb\xbf" + FERRY.replace("\n", "\r\n").encode(), FUEL.encode("utf-16"), FERRY.encode()]
    kept = {}
    for data in [*versions, versions[0]]:
        vault.add("ferry.md", data)
        raw_files = vault.files("raw")
        assert kept.items() <= raw_files.items()
        assert data in raw_files.values()
        kept = raw_files
    assert_sound(vault)


def test_a_file_in_raw_is_left_alone_and_its_old_version_outlives_an_edit(vault):
    vault.write("raw/ferry.md", FERRY)
    assert states(vault("ingest")) == {"ferry.md": "added"}
    vault.write("raw/ferry.md", FUEL)
    assert states(vault("ingest")) == {"ferry.md": "updated"}
    assert vault.read("raw/ferry.md") == FUEL
    assert FERRY.encode() in vault.files("raw").values()


def test_a_namesake_from_outside_does_not_replace_a_file_in_raw(vault):
    vault.write("raw/ferry.md", FERRY)
    vault.add("ferry.md", FUEL)
    assert vault.read("raw/ferry.md") == FERRY


def test_a_copy_that_someone_changed_is_reported_and_not_overwritten(vault):
    vault.add("ferry.md", FERRY)
    (copy,) = [path for path, data in vault.files("raw").items() if data == FERRY.encode()]
    vault.write(copy, "scribbles")
    vault.add("ferry.md", FUEL)
    vault.add("ferry.md", FERRY)
    vault("rebuild")
    assert vault.read(copy) == "scribbles"
    assert [problem["path"] for problem in vault("verify", status=1)["problems"]] == [copy]


def test_a_missing_file_is_reported_and_its_source_stays(vault):
    vault.write("raw/ferry.md", FERRY)
    vault("ingest")
    claims = vault("claims")["claims"]
    (vault.root / "raw/ferry.md").unlink()
    assert "raw/ferry.md" in vault.plain("ingest").stdout
    assert any("raw/ferry.md" in finding["message"] for finding in vault("lint")["findings"])
    assert vault("claims")["claims"] == claims != []


def test_equal_bytes_at_a_new_path_are_a_move_only_when_the_old_path_is_gone(vault):
    (first,) = vault.add("ferry.md", FERRY)["sources"]
    moved = (vault.inbox / "ferry.md").rename(vault.inbox / "boat.md")
    (second,) = vault("ingest", moved)["sources"]
    (third,) = vault.add("twin.md", FERRY)["sources"]
    assert first["id"] == second["id"] != third["id"]
    assert (second["origin"], second["text_path"]) == (moved.as_posix(), first["text_path"])
    assert_sound(vault)

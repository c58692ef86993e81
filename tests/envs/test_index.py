"""What is kept on disk of the built-in packs' files."""

import pytest

from gbcore.envs.packs import index
from tests.support.packs import write_pack


@pytest.fixture
def child(tmp_path, monkeypatch):
    monkeypatch.setenv("GBCORE_HOME", str(tmp_path / "home"))
    index._readers()
    monkeypatch.setattr(index, "BUILT_IN", tmp_path)
    write_pack(tmp_path / "parent", 'title = "One"')
    return write_pack(tmp_path / "child", 'extends = "../parent"')


def test_a_pack_is_read_again_only_if_its_files_or_its_parents_change(child):
    reads = []

    def title(document):
        reads.append(document)
        return document.data["title"]

    assert [index.read_pack(child, 1, title) for _ in range(2)] == ["One", "One"]
    assert len(reads) == 1
    write_pack(child.with_name("parent"), 'title = "Two"')
    assert (index.read_pack(child, 1, title), len(reads)) == ("Two", 2)
    (child / "v1.toml").touch()
    assert (index.read_pack(child, 1, title), reads[-1].version) == ("Two", 1)


@pytest.mark.parametrize("fault", ["damaged", "unwritable"])
def test_a_bad_index_costs_only_time(child, tmp_path, fault):
    def title(document):
        return document.data["title"]

    if fault == "damaged":
        index.read_pack(child, 0, title)
        (kept,) = (tmp_path / "home/index").iterdir()
        kept.write_bytes(kept.read_bytes()[:-9])
    else:
        (tmp_path / "home").touch()
    assert index.read_pack(child, 0, title) == "One"

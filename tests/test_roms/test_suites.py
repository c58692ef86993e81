import pytest

from gbcore.recompiler import fallback
from gbcore.test_roms import manifest
from gbcore.test_roms.runner import run_case
from tests.support import needs


@pytest.mark.parametrize("recompile", ["auto", pytest.param("always", marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", manifest.cases(), ids=lambda case: case.name)
def test_each_case_passes_unless_it_is_a_known_failure(case, recompile, monkeypatch):
    monkeypatch.setenv("GBCORE_RECOMPILE", recompile)
    needs.in_library(case.rom, *case.pictures)
    result = run_case(case)
    assert result.as_expected, result.detail or "it passes: take it off known_failures.toml"
    assert not fallback.has_failed


def test_every_known_failure_is_a_case_and_every_case_has_its_own_name():
    names = {case.name for case in manifest.cases()}
    assert len(names) == 256
    assert {it for it in manifest.known_failures() if not it.startswith("docboy/")} <= names

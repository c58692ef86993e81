import pytest

from gbcore.recompiler import fallback
from gbcore.test_roms import manifest
from gbcore.test_roms.runner import run_case
from tests.support import needs


def runs_of(case):
    is_long_to_translate = case.name.startswith("samesuite/apu/")  # its code is unrolled
    mark = pytest.mark.extended if is_long_to_translate else pytest.mark.slow
    yield pytest.param(case, "auto", id=f"{case.name}-auto")
    yield pytest.param(case, "always", id=f"{case.name}-always", marks=mark)


@pytest.mark.parametrize(
    ("case", "recompile"), [run for case in manifest.cases() for run in runs_of(case)]
)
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

import json
import shlex
import sys

import pytest

from gbcore.apps.cli import main


@pytest.fixture
def gbcore(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def call(command, status=0):
        monkeypatch.setattr(sys, "argv", ["gbcore", *shlex.split(command)])
        with pytest.raises(SystemExit) as exit:
            main()
        printed = capsys.readouterr()
        assert exit.value.code == status, printed.err
        return json.loads(printed.out) if "--json" in command else printed.out + printed.err

    return call

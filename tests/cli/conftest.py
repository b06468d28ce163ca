import json
import sys
from types import SimpleNamespace

import pytest

from staffroom.cli import main


@pytest.fixture
def staffroom(capsys, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["staffroom", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        results = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(status=ending.value.code, out=out, errors=err.splitlines(), results=results)

    return run

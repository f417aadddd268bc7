import logging
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

pytest_plugins = ["tiny_encoders"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data in ../shared is absent")
    return folder


@pytest.fixture
def cli(capsys):
    """Run a command in this process. The result has `code`, `out` and `err`."""
    from ghirbal.cli.app import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    yield run
    # The command's handler writes to this test's captured stream.
    logging.getLogger("ghirbal").handlers.clear()


@pytest.fixture(scope="session")
def sample_parts():
    """The sample as training and test posts."""
    from ghirbal.data import sample, split

    return split(sample())


@pytest.fixture(scope="session")
def undefended(sample_parts):
    from ghirbal.models import create

    return create("linear", defended=False).fit(sample_parts[0].texts, sample_parts[0].labels)


@pytest.fixture(scope="session")
def defended(sample_parts):
    """With restoration, without adversarial training."""
    from ghirbal.models import create

    return create("linear").fit(sample_parts[0].texts, sample_parts[0].labels)


@pytest.fixture(autouse=True)
def no_public_downloads(monkeypatch):
    """No downloader knows this scheme, so a test that wants a public set must serve it or put it in the cache."""
    monkeypatch.setenv("GHIRBAL_DATASETS_URL", "absent://")

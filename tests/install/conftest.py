"""One staged install, for all of these tests."""
import pytest

from running import run


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    run("make", "install", "BUILD=build/release", "PREFIX=/opt/lights", f"DESTDIR={stage}")
    return stage / "opt/lights"


@pytest.fixture(scope="session")
def libdir(prefix):
    return next(prefix.rglob("libdmxseal.a")).parent

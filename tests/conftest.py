import gc
import shutil

import pytest
from numba_cache import drop_stale_kernels

import saywhy
from saywhy.cli import main
from saywhy.demo import sample


def pytest_sessionstart(session):
    if not hasattr(session.config, "workerinput"):  # Once, before xdist's workers start
        drop_stale_kernels()


def pytest_collection_finish():
    """Spare the garbage collector all that is imported, since each erasure runs it."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def invented():
    """The invented reviews and hotels."""
    return sample(1_500)


@pytest.fixture(scope="session")
def fitted_folder(invented, tmp_path_factory):
    path = tmp_path_factory.mktemp("fitted") / "model"
    saywhy.fit(*invented, out=path)
    return path


@pytest.fixture(scope="session")
def model(fitted_folder):
    """The default model of the invented reviews. Tests must not change it."""
    return saywhy.load(fitted_folder)


@pytest.fixture
def folder(fitted_folder, tmp_path):
    """A copy of that model's folder, to change."""
    return shutil.copytree(fitted_folder, tmp_path / "model")


@pytest.fixture
def run(capsys):
    """Run a command in this process; gives its exit code, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code or 0, *capsys.readouterr()

    return run

"""Whatever state the cache of compiled kernels is in, a kernel runs."""

import pytest
from numba.core import caching

from ruminet.fast import compiling

SOURCE = "def double(x):\n    return 2 * x\n"


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Makes a kernel as a new process would, and runs it."""
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path / "cache"))
    (path := tmp_path / "kernels.py").write_text(SOURCE)

    def run():
        names = {"__name__": __name__}
        exec(compile(SOURCE, path, "exec"), names)
        double = compiling.kernel(names["double"])
        assert double(21) == 42
        return "loaded" if double.stats.cache_hits else "compiled"

    return run


@pytest.mark.parametrize("kind", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_damaged_cache_is_mended(fresh, tmp_path, kind, kept):
    assert [fresh(), fresh()] == ["compiled", "loaded"]
    [file] = tmp_path.rglob(f"*.{kind}")
    file.write_bytes(file.read_bytes()[:kept])
    assert [fresh(), fresh()] == ["compiled", "loaded"]


def refuse(*_):
    raise PermissionError(13, "Permission denied")


def test_without_a_folder_to_write_to_each_process_compiles(fresh, monkeypatch):
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert [fresh(), fresh()] == ["compiled", "compiled"]


def test_a_lock_that_is_another_users_is_done_without(fresh, monkeypatch):
    monkeypatch.setattr(compiling.FileLock, "acquire", refuse)
    assert [fresh(), fresh()] == ["compiled", "loaded"]

import gc

import pytest

pytest.register_assert_rewrite("harness", "truth")

import fixture  # noqa: E402
import harness  # noqa: E402

gc.set_threshold(200_000)  # collecting less often nearly halves the time to build a large game


def pytest_runtest_setup(item):
    if item.get_closest_marker("zydis") and harness.lacks_zydis():
        target = item.callspec.params.get("target") if hasattr(item, "callspec") else None
        if target is None or "x86" in fixture.TARGETS[target].arch:
            harness.skip_outside_ci(harness.NO_ZYDIS)


@pytest.fixture(scope="session")
def sample():
    """The sample game as version 31.1 for x86-64 Linux."""
    return fixture.build()


@pytest.fixture(scope="session")
def sample_mount(sample):
    with harness.mount(sample) as mountpoint:
        yield mountpoint

import pytest
from stack import ROCM, Machine


def pytest_configure():
    if not (ROCM / "bin/rocgdb").exists():
        raise pytest.UsageError("these tests run inside the ROCm stack: use scripts/test --rocm")


@pytest.fixture
def ws(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    machine.close()

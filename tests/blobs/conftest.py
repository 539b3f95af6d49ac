import pytest

from tests.blobs.machines import Machines
from tests.support.repositories import repository_with_identity
from tests.support.workspace_changes import BASE_FILES


@pytest.fixture
def machines(tmp_path, s3):
    return Machines(tmp_path, s3.new_bucket())


@pytest.fixture
def source(tmp_path):
    return repository_with_identity(tmp_path / "code", BASE_FILES)

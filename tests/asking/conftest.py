from contextlib import closing

import pytest

from tests.asking.office import Office
from tests.support.model_server import ModelServer


@pytest.fixture(scope="session")
def long_lived_office(long_lived_service):
    with closing(ModelServer()) as model:
        yield Office(long_lived_service, model)


@pytest.fixture
def office(shared_service, long_lived_office):
    with closing(long_lived_office):
        yield long_lived_office

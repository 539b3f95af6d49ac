from contextlib import ExitStack, closing

import pytest

from tests.support.cluster import Cluster


@pytest.fixture
def start_cluster(tmp_path_factory, postgres, s3, temporal, claude):
    def start(**settings):
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), postgres, s3, quick=True, **settings)
        cleanup.enter_context(closing(cluster))
        cleanup.callback(lambda: print(cluster.logs()))
        return cluster.start()

    with ExitStack() as cleanup:
        yield start

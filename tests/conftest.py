import os
import signal
import socket
from contextlib import ExitStack, closing
from unittest.mock import patch

import hypothesis
import pytest

pytest.register_assert_rewrite("tests.support")

from activities.agents import binaries  # noqa: E402
from scripts import board  # noqa: E402
from tests.support import environment  # noqa: E402
from tests.support.docker_engine import DockerEngine, why_unavailable  # noqa: E402
from tests.support.model_server import ModelServer  # noqa: E402
from tests.support.postgres import INITDB, PostgresServer  # noqa: E402
from tests.support.s3 import S3Server  # noqa: E402
from tests.support.service import Service  # noqa: E402
from tests.support.stage import install_fake_claude  # noqa: E402
from tests.support.subjects import KINDS  # noqa: E402
from tests.support.wide_keys import with_wide_keys  # noqa: E402

IN_CI = os.environ.get("CI") == "true"
ENGINE = pytest.StashKey[DockerEngine]()
LOG_TAIL = 20_000

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="give every service PostgreSQL, in place of SQLite")
    parser.addoption("--s3", action="store_true", help="give every service a bucket for its blobs")


def pytest_configure(config):
    # A shell that runs the tests in the background has them ignore Ctrl-C, and every child would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(config, "workerinput"):
        config.stash[ENGINE] = DockerEngine(config.workerinput["engine"])
    else:
        config.stash[ENGINE] = DockerEngine.reserve()
        config.add_cleanup(config.stash[ENGINE].remove)


def pytest_configure_node(node):
    node.workerinput["engine"] = str(node.config.stash[ENGINE].folder)


def pytest_collection_modifyitems(items):
    # A file goes to one process. Started last, a long one would keep it busy for minutes after the others are done.
    items.sort(
        key=lambda item: item.path.name not in ("test_temporal_limits.py", "test_short_run.py", "test_installed.py")
    )


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


def fail_if_skipped_in_ci(report):
    if IN_CI and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI runs every test, but this one was skipped. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def cleared_environment(tmp_path_factory):
    """No test, and nothing it starts, sees the developer's keys, configuration or Docker engine."""
    variables = environment.cleared_environment(tmp_path_factory.mktemp("environment"))
    with patch.dict(os.environ, variables | environment.fetching_environment(), clear=True):
        yield


@pytest.fixture
def offline(monkeypatch):
    """Sends downloads to a proxy port that is ours, and that refuses connections."""
    for name in environment.fetching_environment():
        if name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{unused.getsockname()[1]}")
        monkeypatch.setenv("UV_HTTP_RETRIES", "0")
        yield


@pytest.fixture(scope="session")
def temporal():
    """The Temporal server's executable."""
    return environment.prefetch_temporal()


@pytest.fixture(scope="session")
def claude():
    """The Claude Code executable."""
    return environment.prefetch_tool(binaries.CLAUDE)


@pytest.fixture(scope="session")
def codex():
    """The Codex executable."""
    return environment.prefetch_tool(binaries.CODEX)


@pytest.fixture(scope="session")
def built_board():
    """Builds the board if web/ has changed."""
    board.build()


@pytest.fixture(scope="session")
def docker_engine(pytestconfig):
    if reason := why_unavailable():
        pytest.skip(reason)
    engine = pytestconfig.stash[ENGINE]
    engine.start()
    with closing(engine.client):
        yield engine


@pytest.fixture(scope="session")
def postgres():
    if not INITDB:
        pytest.skip("PostgreSQL's server is not installed.")
    with closing(PostgresServer()) as server:
        yield server.start()


@pytest.fixture(scope="session")
def s3():
    with closing(S3Server()) as server:
        yield server.start()


@pytest.fixture(scope="session")
def new_service(request, temporal):
    """Makes a `Service` in a folder, on the database and the blobs that this run is for."""
    server = request.getfixturevalue("postgres") if request.config.getoption("postgres") else None
    blobs = request.getfixturevalue("s3") if request.config.getoption("s3") else None

    def make(root, **options):
        database = {"database_url": server.new_database()} if server and "database_url" not in options else {}
        bucket = blobs.new_bucket() if blobs else {}
        return Service(root, **{"quick": "executable" not in options} | database | bucket | options)

    return make


@pytest.fixture
def model():
    with closing(ModelServer()) as server:
        yield server


@pytest.fixture
def make_service(tmp_path_factory, new_service, claude):
    """Makes a `Service` that is not yet started, and ends it after the test."""

    def make(**options):
        service = new_service(tmp_path_factory.mktemp("service"), **options)
        cleanup.callback(service.close)
        cleanup.callback(show_log, service)
        return service

    with ExitStack() as cleanup:
        yield make


@pytest.fixture
def start_service(make_service):
    return lambda *roles, **options: make_service(**options).start(*roles)


@pytest.fixture
def service(start_service):
    """A fresh service with the host sandbox."""
    return start_service()


@pytest.fixture
def docker_service(docker_engine, model, start_service):
    """A fresh service with the Docker sandbox, whose containers reach the model at `model.container_url`."""
    model.serve_containers(docker_engine)
    return start_service(engine=docker_engine)


@pytest.fixture(scope="session")
def long_lived_service(tmp_path_factory, new_service, claude):
    with closing(new_service(tmp_path_factory.mktemp("shared"))) as service:
        yield with_wide_keys(service.start())


@pytest.fixture
def shared_service(long_lived_service):
    """One service for all the tests in this process that kill nothing and keep to projects of their own."""
    yield from showing_log(long_lived_service)


@pytest.fixture(scope="session")
def long_lived_fake_cli_service(tmp_path_factory, new_service):
    root = tmp_path_factory.mktemp("fake-cli")
    with closing(new_service(root, claude_binary=install_fake_claude(root), warm_seconds=1)) as service:
        service.start().post("/accounts", name="test", kind="anthropic_api_key", secret="sk-ant-made-up")
        yield with_wide_keys(service)


@pytest.fixture
def fake_cli_service(long_lived_fake_cli_service):
    """A shared service whose Claude Code is `fake_claude.py`, and is kept warm for a second."""
    yield from showing_log(long_lived_fake_cli_service)


@pytest.fixture(scope="session")
def long_lived_provider_service(tmp_path_factory, new_service, claude, codex):
    with closing(new_service(tmp_path_factory.mktemp("providers"), backoff_seconds=1, warm_seconds=3)) as service:
        yield with_wide_keys(service.start())


@pytest.fixture
def make_subject(request, tmp_path_factory, codex):
    """Makes a `Subject` for a provider, by default on a shared service that backs off for a second."""

    def make(provider, service=None):
        if service is None:
            service = request.getfixturevalue("long_lived_provider_service")
            cleanup.callback(show_log, service, len(service.log()))
        model = cleanup.enter_context(closing(ModelServer()))
        subject = KINDS[provider](provider, service, model, tmp_path_factory.mktemp(provider))
        # A task that is left waiting would go on trying a port that is no longer the test's.
        cleanup.callback(lambda: subject.key and service.http.delete(f"/tasks/{subject.key}?force=true"))
        return subject

    with ExitStack() as cleanup:
        yield make


@pytest.fixture
def subject(make_subject, provider):
    """For tests that have the parameter `provider`."""
    return make_subject(provider)


@pytest.fixture(params=["host", "docker"])
def each_service(request):
    """A fresh service with each sandbox in turn."""
    return request.getfixturevalue("service" if request.param == "host" else "docker_service")


@pytest.fixture(scope="session")
def long_lived_docker_service(tmp_path_factory, new_service, docker_engine):
    with closing(new_service(tmp_path_factory.mktemp("shared-docker"), engine=docker_engine)) as service:
        yield with_wide_keys(service.start())


@pytest.fixture
def shared_docker_service(long_lived_docker_service):
    """As `shared_service`, with the Docker sandbox."""
    yield from showing_log(long_lived_docker_service)


@pytest.fixture(params=["host", "docker"])
def each_shared_service(request):
    return request.getfixturevalue("shared_service" if request.param == "host" else "shared_docker_service")


def showing_log(service):
    earlier = len(service.log())
    yield service
    show_log(service, earlier)


def show_log(service, start=0):
    """pytest shows what a fixture prints only when the test fails."""
    print(f"The end of {service.log_file}:\n{service.log()[start:][-LOG_TAIL:]}")

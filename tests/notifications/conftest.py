from contextlib import closing

import pytest

from tests.support.receivers import HttpReceiver, mail_server


@pytest.fixture(scope="session")
def receiver():
    with closing(HttpReceiver()) as started:
        yield started


@pytest.fixture(scope="session")
def mailbox():
    with mail_server() as started:
        yield started


@pytest.fixture(scope="session")
def sender(tmp_path_factory, new_service, receiver, mailbox):
    """A service with a mail relay, whose members may use the receiver. It retries once at once, and then in an hour."""
    service = new_service(
        tmp_path_factory.mktemp("sender"),
        email_url=f"mailto://{mailbox.host}?from=stoker@example.com",
        notify_origins=f'["json://{receiver.host}"]',
        delivery_retry_seconds="[0.05, 3600]",
    )
    with closing(service):
        yield service.start()

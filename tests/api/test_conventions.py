"""What holds for every route: problem documents, limits, paging, idempotency and versions."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from domain.limits import MAX_ATTACHMENT_BYTES, MAX_BODY_BYTES, MAX_PROMPT_CHARS
from tests.support.repositories import make_repository

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"titel": "Fix it"}, "titel: there is no such field"),
        ({"title": "  "}, "title: String should have at least 1 character"),
        ({"title": "Two\nlines"}, "title: write it on one line"),
        ({"title": "\ud800"}, "title: "),
        ({"description": "a\0b"}, "description: the text holds a NUL"),
        ({"description": "x" * (MAX_PROMPT_CHARS + 1)}, "at most 1000000 characters"),
        ({"priority": "asap"}, "'low', 'normal', 'high' or 'urgent'"),
        ({"project_id": "prj_none"}, "There is no such project"),
        ({"agent_id": "agt_none"}, "only a member of the project"),
        ({"attachment_ids": ["att_none"]}, "There is no such attachment"),
        ({"variables": {"1st": "x"}}, "letters, digits and underscores"),
        ({"variables": {"STOKER_TASK": "x"}}, "Stoker sets HOME and every STOKER_ variable"),
        ({"base_branches": {"shop": "--force"}}, "not a valid branch name"),
        ({"base_branches": {"shop": "main"}}, "the project's repositories are named"),
        ({"metadata": {"blob": "x" * 70_000}}, "64 KiB at most"),
        ({"metadata": {"scores": [1, float("nan")]}}, "NaN"),
        ({"metadata": {"half": "\ud800"}}, "metadata"),
    ],
    ids=lambda value: str(value)[:30].encode(errors="replace").decode(),
)
def test_a_wrong_field_is_named(shared_service, fields, words):
    project = shared_service.project()
    body = json.dumps({"project_id": project["id"], "title": "Fix it"} | fields)

    response = shared_service.http.post("/tasks", content=body, headers=JSON)

    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert words in response.json()["detail"]
    assert shared_service.items("/tasks", project_id=project["id"]) == []


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/tasks/TA-99999999", 404),
        ("GET", "/tasks/TA-99999999999999999999999", 404),
        ("GET", "/tasks/%00", 404),
        ("POST", "/tasks/12/start", 404),
        ("GET", "/projects/none/events", 404),
        ("GET", "/nothing", 404),
        ("PUT", "/tasks", 405),
        ("GET", "/tasks?cursor=abc", 422),
        ("GET", "/tasks?order=newest&cursor=99999999999999999999999", 422),
        ("GET", "/projects?cursor=-1", 422),
        ("GET", "/tasks?limit=0", 422),
        ("GET", "/tasks?state=sleeping", 422),
        ("POST", "/tasks", 422),
    ],
)
def test_a_wrong_request_gets_a_problem_document(shared_service, method, path, status):
    response = shared_service.http.request(method, path)

    assert (response.status_code, response.json()["status"]) == (status, status)
    assert response.headers["content-type"] == "application/problem+json"


def test_a_body_as_curl_or_windows_sends_it(shared_service):
    with_bom = shared_service.http.post("/projects", content=b'\xef\xbb\xbf{"name": "shop"}\r\n', headers=JSON)
    as_form = shared_service.http.post("/projects", data={'{"name": "shop"}': ""})

    assert with_bom.json()["name"] == "shop"
    assert "Content-Type: application/json" in as_form.json()["detail"]


def test_a_missing_repository_or_branch_is_named(shared_service, tmp_path):
    repository = make_repository(tmp_path / "shop")
    project = shared_service.project(repository)

    answers = [
        shared_service.http.post("/projects", json={"name": "a", "repositories": [{"url": str(tmp_path / "none")}]}),
        shared_service.http.post(
            "/projects", json={"name": "a", "repositories": [{"url": str(repository), "branch": "dev"}]}
        ),
        shared_service.http.post(
            "/tasks", json={"project_id": project["id"], "title": "a", "base_branches": {"shop": "dev"}}
        ),
    ]

    assert [answer.status_code for answer in answers] == [422, 422, 422]
    assert [word in answer.json()["detail"] for word, answer in zip(("none", "dev", "dev"), answers, strict=True)] == [
        True
    ] * 3


def test_a_body_past_its_limit_is_refused_declared_or_not(shared_service):
    def chunks(size):
        return (b" " * 2**20 for _ in range(size // 2**20 + 1))

    answers = [
        shared_service.http.post("/tasks", content=b" " * (MAX_BODY_BYTES + 1), headers=JSON),
        shared_service.http.post("/tasks", content=chunks(MAX_BODY_BYTES), headers=JSON),
        shared_service.http.post("/attachments?name=big", content=chunks(MAX_ATTACHMENT_BYTES)),
    ]

    assert [(answer.status_code, "MiB at most" in answer.json()["detail"]) for answer in answers] == [(413, True)] * 3
    assert not list((shared_service.home / "blobs").glob("tmp*"))


def test_a_repeated_post_acts_once_and_gets_the_same_answer(shared_service):
    project = shared_service.project()
    body, headers = {"project_id": project["id"], "title": "Once"}, {"Idempotency-Key": project["id"]}

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: shared_service.http.post("/tasks", json=body, headers=headers), range(8)))
    other = shared_service.http.post("/tasks", json=body | {"title": "Another"}, headers=headers)

    assert [(answer.status_code, answer.json()) for answer in answers] == [(201, answers[0].json())] * 8
    assert "already used for a different request" in other.json()["detail"]
    assert len(shared_service.items("/tasks", project_id=project["id"])) == 1


def test_a_repeat_gets_its_answer_though_the_repository_has_gone_since(shared_service, tmp_path):
    repository = make_repository(tmp_path / "shop")

    def post(path, **body):
        answer = shared_service.http.post(path, json=body, headers={"Idempotency-Key": f"{tmp_path}{path}"[-100:]})
        return answer.status_code, answer.json().get("id")

    def make_both():
        project = post("/projects", name=f"gone {tmp_path.name}", repositories=[{"url": str(repository)}])
        return project, post("/tasks", project_id=project[1], title="Once", base_branches={"shop": "main"})

    first = make_both()
    repository.rename(tmp_path / "moved")

    assert [status for status, _ in first] == [201, 201]
    assert make_both() == first


def test_an_edit_of_an_old_version_is_refused(shared_service):
    project = shared_service.project()
    paths = {
        f"/projects/{project['id']}": "name",
        f"/agents/{shared_service.agent(project)['id']}": "name",
        f"/tasks/{shared_service.task(project)['key']}": "title",
    }
    for path, field in paths.items():
        read = {"If-Match": shared_service.http.get(path).headers["etag"]}

        assert shared_service.http.patch(path, json={field: "Mine"}, headers=read).status_code == 200
        assert shared_service.http.patch(path, json={field: "Theirs"}, headers=read).status_code == 412
        assert shared_service.http.patch(path, json={field: None}).status_code == 422
        assert shared_service.call("GET", path)[field] == "Mine"


def test_the_openapi_document_has_a_summary_and_an_example_for_everything(shared_service):
    document = shared_service.http.get(f"{shared_service.url}/openapi.json").json()
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    bodies = [each["requestBody"]["content"].get("application/json") for each in operations if "requestBody" in each]
    references = [body["schema"].get("anyOf", [body["schema"]])[0]["$ref"] for body in bodies if body]
    schemas = document["components"]["schemas"]

    assert [each["operationId"] for each in operations if each["summary"] == each["summary"].title()] == []
    assert [name for name in references if "examples" not in schemas[name.rpartition("/")[2]]] == []
    assert "NewTask" in schemas
    assert "HTTPValidationError" not in schemas

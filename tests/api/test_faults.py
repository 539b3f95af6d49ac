"""What a form needs of the API: the field that a refusal is about, and a schedule in words."""

from tests.support.users import new_user


def faults(response):
    assert response.status_code == 422
    return {each["field"]: each["message"] for each in response.json().get("errors", ())}


def test_a_refusal_names_its_field(shared_service, tmp_path):
    http = shared_service.http
    repositories = [{"url": "https://127.0.0.1:9/shop.git"}, {"url": str(tmp_path)}]
    agent = {"name": "a", "provider": "demo", "permissions": {"write": False}}

    assert [*faults(http.post("/projects", json={"name": "p", "repositories": repositories}))] == ["repositories.1.url"]
    assert faults(http.post("/agents", json=agent))["permissions"].startswith("A shell can read and write")
    assert faults(http.post("/budgets", json={"per": "day"})) == {}


def test_a_schedule_is_told_in_words_and_only_its_author_may_edit_it(shared_service):
    timing = {"cron": "0 9 13 * fri", "time_zone": "Asia/Tokyo"}
    project = shared_service.project()
    preview = shared_service.call("GET", "/recurring-tasks/schedule", params=timing)
    made = shared_service.post("/recurring-tasks", project_id=project["id"], title="Tidy", paused=True, **timing)
    to_another = new_user(shared_service, administrator=True).call("GET", f"/recurring-tasks/{made['id']}")

    assert preview["in_words"] == made["in_words"] == "At 09:00 on the 13th day of month and on Friday"
    assert [time[10:] for time in preview["next_times"]] == ["T00:00:00Z"] * 5
    assert (made["editable"], to_another["editable"], "tasks:execute" in to_another["allowed"]) == (True, False, True)
    never = timing | {"cron": "0 0 30 2 *"}
    assert [*faults(shared_service.http.get("/recurring-tasks/schedule", params=never))] == ["cron"]

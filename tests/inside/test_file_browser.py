import json

from hypothesis import given
from hypothesis import strategies as st

from domain.browsing import MAX_ENTRIES, MAX_SHOWN_BYTES, ROOTS, locate
from domain.editors import container_link
from domain.errors import NotFound
from tests.support.inside import API_KEY, project_with_app, terminal
from tests.support.stage import folder, run_command


def test_it_shows_an_agents_files_redacted_and_capped_and_follows_no_link(shared_service, tmp_path):
    service = shared_service
    project = project_with_app(service, tmp_path)
    service.call("PUT", f"/projects/{project['id']}/files/.env", json={"content": "MODE=test\n"})
    (tmp_path / "outside").write_text("not the task's\n")
    key = run_command(
        service,
        f"""echo "<script>$API_KEY</script>" > 'a page.html'; ln -s {tmp_path} out; ln -s {tmp_path}/outside link
        mkfifo pipe; yes "$API_KEY" | tr -d '\\n' | head -c 900000 > long; echo done > "$STOKER_OUTPUT/report" """,
        project,
    )
    service.wait_for(key, state="completed")
    shop = folder(service, key) / "workspace/shop"
    (shop / "many").mkdir()
    for number in range(MAX_ENTRIES + 1):
        (shop / "many" / str(number)).touch()
    with (shop / "huge").open("wb") as huge:
        huge.truncate(1 << 30)

    def get(path, part=""):
        return service.http.get(f"/tasks/{key}/files{part}", params={"path": path})

    kinds = {entry["name"]: entry["kind"] for entry in get(".").json()["entries"]}
    assert kinds.items() >= {"many": "folder", "app.pl": "file", "out": "link", "pipe": "other"}.items()
    assert [entry["name"] for entry in get("/").json()["entries"]] == ["workspace", "task-output"]
    for spelling in ("a page.html", "/workspace/shop/many/../a page.html", f"{shop}/a page.html"):
        found = get(spelling).json()
        assert found["path"] == "/workspace/shop/a page.html" and "<script>" in found["text"]
        assert API_KEY not in found["text"]
    download = get("a page.html", "/content")
    assert (download.text, download.headers["content-type"]) == (found["text"], "application/octet-stream")
    assert download.headers["content-disposition"].startswith("attachment")
    assert "sandbox" in download.headers["content-security-policy"]

    long, many = get("long").json(), get("many").json()
    assert long["cut"] and len(long["text"]) <= MAX_SHOWN_BYTES and API_KEY[:6] not in long["text"]
    assert many["cut"] and len(many["entries"]) == MAX_ENTRIES
    assert (get("huge").json()["text"], get(".env").json()["text"], get("link").json()["kind"]) == (None, None, "link")
    refused = {"out/outside": 404, "../../home/.gitconfig": 404, "/": 409, "link": 409, "pipe": 409, ".env": 409}
    for path, status in (refused | {"huge": 413, "a\0b": 422, "n" * 300: 404}).items():
        assert get(path, "/content").status_code == status, path
    assert "out@" in service.cli("ls", key).stdout
    assert service.cli("cat", key, "/task-output/report").stdout == "done\n"


def test_the_demo_projects_sandboxes_are_closed(shared_service):
    service = shared_service
    demo = service.post("/demo")
    key = service.task({"id": demo["project_id"]}, {"id": demo["agent_id"]})["key"]
    service.wait_for(key, state="completed")

    for method, path in (("GET", "files"), ("POST", "editor"), ("POST", "app/start")):
        answer = service.http.request(method, f"/tasks/{key}/{path}")
        assert (answer.status_code, "demo project" in answer.text) == (409, True)
    with terminal(service, key) as shell:
        assert "demo project" in shell.state()["text"]


@given(st.lists(st.sampled_from(["..", ".", "", "workspace", "task-output", "home", "h", "a"]), max_size=8))
def test_no_path_leads_out_of_the_two_folders(parts):
    try:
        path = locate("/".join(parts), "/workspace/shop", "/h")
    except NotFound:
        return
    assert not path or (path.split("/")[0] in ROOTS and not {"..", ".", ""} & {*path.split("/")})


def test_the_editors_link_names_the_container_as_the_extension_reads_it():
    link = container_link("stoker-1-ta-2", "/workspace/my shop", "box")

    named, _, rest = link.removeprefix("vscode://vscode-remote/attached-container+").partition("@")
    assert json.loads(bytes.fromhex(named)) == {"containerName": "/stoker-1-ta-2"}
    assert rest == "ssh-remote+box/workspace/my%20shop?windowId=_blank"

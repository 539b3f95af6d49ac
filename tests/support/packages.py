"""Exports, imports and remakes packages as a user or a user's tools would."""

import io
import json
import zipfile

from tests.support.stage import run_command


def finished(service, command, project):
    key = run_command(service, command, project)
    service.wait_for(key, state="completed")
    return key


def export(service, key, **query):
    response = service.http.get(f"/tasks/{key}/export", params=query)
    assert response.status_code == 200, response.text
    return response.content


def offer(service, package, project=None, headers=None, **query):
    query |= {"project_id": project["id"]} if project else {}
    headers = {"Content-Type": "application/zip", **(headers or {})}
    return service.http.post("/imports", content=package, params=query, headers=headers)


def bring_in(service, package, project=None, **query):
    response = offer(service, package, project, **query)
    assert response.status_code == 201, response.text
    return response.json()


def members(package):
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(contents, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def manifest(package):
    return json.loads(members(package)["manifest.json"])


def listed(package):
    return {(each := json.loads(line))["path"]: each for line in members(package)["files.jsonl"].splitlines()}


def changes(service, key):
    return {each["path"]: each["status"] for each in service.items(f"/tasks/{key}/changes")}

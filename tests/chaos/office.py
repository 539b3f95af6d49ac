"""The projects and agents that the stories use."""

from tests.support.repositories import git, repository_with_identity


class Office:
    def __init__(self, caller, ledger, model, folder, *, many_machines=False):
        self.caller = caller
        self.ledger = ledger
        self.repository = repository_with_identity(folder / "shop")
        if many_machines:
            git(self.repository, "config", "core.bare", "true")
        # A container has the ledger's folder at the first of these.
        variables = {"PATH": f"/stoker/tools:{ledger.folder}:/usr/bin:/bin"}
        settings = {"plain": {}, "reviewed": {"lead_review": True, "land_approved": True}}
        if many_machines:
            settings["takeover"] = {"takeover": True}
        self.projects = {
            name: caller.project(self.repository, name=name, variables=variables, settings=chosen)["id"]
            for name, chosen in settings.items()
        }
        key = {"kind": "anthropic_api_key", "secret": "sk-ant-made-up", "base_url": model.url}
        account = caller.post("/accounts", name="made-up", **key)
        claude = {"provider": "claude-code", "account_id": account["id"]}
        kinds = {
            "command": {"provider": "command", "command": "claude"},
            "conversing": claude,
            "looping": claude | {"provider": "anthropic"},
            "supervised": claude | {"require_approval": True},
        }
        everywhere = {"project_ids": list(self.projects.values()), "max_parallel": 4}
        self.agents = {name: caller.post("/agents", name=name, **everywhere, **kinds[name])["id"] for name in kinds}
        lead = caller.post("/agents", name="lead", provider="command", command="claude lead", project_ids=[])
        caller.call("PATCH", f"/projects/{self.projects['reviewed']}", json={"lead_id": lead["id"]})

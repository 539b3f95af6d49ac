"""An agent that does what its prompts say, and short ways to reshape its tasks."""

from tests.support.repositories import make_repository
from tests.support.stage import folder
from tests.workspace.rig import contents

# It runs the prompt's last line that begins with "$ ", and keeps the prompt in its home.
OBEYS = 'cat > "$HOME/prompt"; grep "^\\$ " "$HOME/prompt" | tail -n 1 | cut -c 3- | sh'


class Workshop:
    def __init__(self, service, root, files=None, **project):
        self.service = service
        self.repository = make_repository(root / "code", files)
        self.project = service.project(self.repository, **project)
        self.agent = self.hire()

    def hire(self, command=OBEYS, **fields):
        return self.service.agent(self.project, command, max_parallel=5, **fields)

    def start(self, command, **fields):
        return self.service.task(self.project, self.agent, description=f"$ {command}", **fields)["key"]

    def finished(self, first, *later, **fields):
        """A task that has run each command as a turn."""
        key = self.start(first, **fields)
        self.service.wait_for(key, state="completed")
        for command in later:
            self.turn(key, command)
        return key

    def turn(self, key, command):
        """Returns the prompt, as the agent read it."""
        turns = self.service.get(key)["turns"]
        self.service.post(f"/tasks/{key}/follow-ups", text=f"Next:\n$ {command}")
        self.service.wait_for(key, state="completed", turns=turns + 1)
        return self.prompt(key)

    def prompt(self, key):
        return (folder(self.service, key) / "home/prompt").read_text()

    def post(self, key, action, **body):
        return self.service.post(f"/tasks/{key}/{action}", **body)

    def refusal(self, key, action, **body):
        response = self.service.http.post(f"/tasks/{key}/{action}", json=body)
        return response.status_code, response.json().get("detail")

    def clone(self, key):
        return folder(self.service, key) / "workspace/code"

    def files(self, key):
        """The workspace's files and their text, but for the README that it began with."""
        return {name: held[0].decode() for name, held in contents(self.clone(key)).items() if name != "README.md"}

    def changes(self, key):
        return sorted(change["path"] for change in self.service.items(f"/tasks/{key}/changes"))

    def upload(self, name, text):
        return self.service.call("POST", "/attachments", params={"name": name}, content=text)["id"]

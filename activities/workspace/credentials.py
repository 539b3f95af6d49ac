"""Which credential git had for a repository, in words that reveal none of it."""

from pathlib import Path

from activities.workspace.git import Git, GitFailed

_DEFAULT_KEYS = ("id_rsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk")


def advice(git: Git, url: str) -> str:
    """For a remote repository that could not be reached."""
    if url.startswith("git://"):
        return "No credential was tried, since git:// takes none. Check the URL and the network."
    if not url.startswith(("http://", "https://")):
        return f"Git tried SSH with {_ssh(git)}. Check the URL, that the key may read it, and that its host is known."
    if git.environment.get("STOKER_GIT_TOKEN"):
        return "Git tried the token stored for this repository. Check the URL, and that the token is valid for it."
    fix = "for a private repository, store a token with `stoker project edit NAME --repo URL --token`."
    if helper := _setting(git, "--get-urlmatch", "credential.helper", url):
        # Anything but a program's name may hold a password.
        name = "a script" if helper.startswith("!") else Path(helper.split()[0]).name
        return f"Git tried the service user's credential helper ({name}). Check the URL and the network; {fix}"
    if (Path(git.environment.get("HOME", "/")) / ".netrc").exists():
        return f"Git tried the service user's ~/.netrc. Check the URL and the network; {fix}"
    return f"No credential was tried: no token is stored, and git has no helper. Check the URL and the network; {fix}"


def _ssh(git: Git) -> str:
    variables = git.environment
    if named := next((name for name in ("GIT_SSH_COMMAND", "GIT_SSH") if variables.get(name)), None):
        return f"the command in the service's {named}"
    if _setting(git, "--get", "core.sshCommand"):
        return "the command in the service user's core.sshCommand"
    folder = Path(variables.get("HOME", "/")) / ".ssh"
    tried = [f"~/.ssh/{name}" for name in (*_DEFAULT_KEYS, "config") if (folder / name).exists()]
    if variables.get("SSH_AUTH_SOCK"):
        return " and ".join(["the service's SSH agent", *tried])
    return f"{' and '.join(tried) or 'no key'}, and no SSH agent (the service was started without SSH_AUTH_SOCK)"


def _setting(git: Git, *query: str) -> str | None:
    try:
        return git.answer("config", *query)
    except GitFailed:
        return None

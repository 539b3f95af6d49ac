"""How a stoker.toml reads in a terminal."""

from cli.client import Json


def recipe_facts(recipe: Json) -> dict[str, str]:
    inputs = ", ".join(pattern for patterns in recipe["setup_inputs"].values() for pattern in patterns)
    changes = "any file changes" if not recipe["setup_inputs"] or inputs == "." else f"these change: {inputs or 'none'}"
    known = {
        "Image": recipe["image"],
        "Dockerfile": recipe["dockerfile"] and recipe["dockerfile"]["path"],
        "Set-up": _one_line(recipe["setup"]),
        "Reused": recipe["setup"] and (f"Until {changes}" if recipe["reuse_setup"] else "Never"),
        "Services": ", ".join(f"{each['name']} ({each['image']})" for each in recipe["services"]),
        "Seed": _one_line(recipe["seed"]),
        "Variables": " ".join(f"{name}={value}" for name, value in recipe["variables"].items()),
        "Checks": "; ".join(f"{each['name']}={_one_line(each['command'])}" for each in recipe["checks"]),
    }
    return {name: value for name, value in known.items() if value}


def _one_line(command: str | None) -> str:
    return (command or "").removeprefix("set -e\n").replace("\n", "; ")

"""What a run did and found, as Markdown."""

import re
from collections import Counter

from tests.chaos.ledger import RECEIPTS
from tests.chaos.tracebacks import tracebacks_in


def summary(run, seconds):
    blows, agents = run.barrage.blows, run.site.ledger.agents
    overlapping = sum(any(each.began < blow.began < each.ended for each in blows) for blow in blows)
    entries = Counter(entry.verb for agent in agents for entry in agent.entries)
    work = {
        "tasks": len(run.stories),
        "requests repeated for want of an answer": run.site.caller.repeats,
        "agent processes": len(agents),
        "prompts received": sum(entries[verb] for verb in RECEIPTS),
        "of those, with a warning that the work may be half done": entries["received_warned"],
        "lines printed": entries["said"],
        "verdicts": entries["approve"] + entries["revise"],
        "confirmed stops and pauses watched": sum(len(story.stillnesses) for story in run.stories),
    }
    setbacks = Counter(
        re.sub(r"TA-\d+|[0-9a-f]{8,}", "…", " ".join(why.split()))[:200]
        for each in run.stories
        for why in each.setbacks
    )
    tracebacks = tracebacks_in(run.site.own_logs)
    tables = {
        "Fault": Counter(blow.fault.kind for blow in blows),
        "Acknowledged request": run.requests(),
        "Work": work,
        "Held, failed or refused, with this reason": setbacks,
        "Ended by itself, and was restarted": {each.name: each.exits for each in run.site.programs if each.exits},
        "Traceback in a log": tracebacks,
    }
    headline = (
        f"Seed {run.seed}: {len(blows):,} faults in {seconds / 60:.1f} minutes, {overlapping:,} of them during "
        f"another. Violations: {len(run.violations)}. Tracebacks: {tracebacks.total()}."
    )
    return "\n\n".join([*(_table(*each) for each in tables.items() if each[1]), headline])


def _table(heading, counts):
    return "\n".join([f"| {heading} | Count |", "|---|---|", *(f"| {name} | {n:,} |" for name, n in counts.items())])

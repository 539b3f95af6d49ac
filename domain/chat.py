from enum import StrEnum


class ChatKind(StrEnum):
    PERSON = "person"
    LEAD = "lead"
    # What Stoker reports: tasks made, work finished, approvals wanted and given.
    SYSTEM = "system"
    # A person's instruction to an agent, which the lead is told of.
    INTERVENTION = "intervention"

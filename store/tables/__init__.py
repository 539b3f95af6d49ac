"""The tables. They are neither API schemas nor workflow payloads."""

from store.tables.people import Receipt, Token, User
from store.tables.projects import Account, Agent, Membership, Project, Secret
from store.tables.records import Command, EventRow, Landing, Message, Result, Run, Turn
from store.tables.tasks import Attachment, FollowUp, Note, Task

__all__ = [
    "Account",
    "Agent",
    "Attachment",
    "Command",
    "EventRow",
    "FollowUp",
    "Landing",
    "Membership",
    "Message",
    "Note",
    "Project",
    "Receipt",
    "Result",
    "Run",
    "Secret",
    "Task",
    "Token",
    "Turn",
    "User",
]

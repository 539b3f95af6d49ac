"""The tables. They are neither API schemas nor workflow payloads."""

from store.tables.access import Erased, Member, Role
from store.tables.asking import ActionCard, Dialogue, Question
from store.tables.installation import Installation, TemporalClaim
from store.tables.notifications import Channel, Delivery, Muted, Notification, Webhook
from store.tables.people import Attempt, AuditEntry, Link, Receipt, Token, User
from store.tables.personal import Mark, ObjectivePin
from store.tables.projects import Account, Agent, Membership, PauseAll, Project, Secret
from store.tables.pulls import PullWatch
from store.tables.records import Command, EventRow, Landing, Message, Result, Run, Turn
from store.tables.recurring import Firing, Recurring
from store.tables.reshaping import Group, Judgment, Objective, Rewind
from store.tables.spending import Budget, Descent, Spending
from store.tables.tasks import Attachment, FollowUp, Note, Task
from store.tables.team import ChatMessage, Consultation, Dependency, Memory
from store.tables.workers import Remnant, Worker

__all__ = [
    "Account",
    "ActionCard",
    "Agent",
    "Attachment",
    "Attempt",
    "AuditEntry",
    "Budget",
    "Channel",
    "ChatMessage",
    "Command",
    "Consultation",
    "Delivery",
    "Dependency",
    "Descent",
    "Dialogue",
    "Erased",
    "EventRow",
    "Firing",
    "FollowUp",
    "Group",
    "Installation",
    "Judgment",
    "Landing",
    "Link",
    "Mark",
    "Member",
    "Membership",
    "Memory",
    "Message",
    "Muted",
    "Note",
    "Notification",
    "Objective",
    "ObjectivePin",
    "PauseAll",
    "Project",
    "PullWatch",
    "Question",
    "Receipt",
    "Recurring",
    "Remnant",
    "Result",
    "Rewind",
    "Role",
    "Run",
    "Secret",
    "Spending",
    "Task",
    "TemporalClaim",
    "Token",
    "Turn",
    "User",
    "Webhook",
    "Worker",
]

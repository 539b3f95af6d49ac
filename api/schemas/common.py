"""The kinds of field that several requests share, and the shapes of every request, answer and list."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from domain.errors import Invalid
from domain.limits import MAX_ATTACHMENTS, MAX_NAME_CHARS, MAX_PROMPT_CHARS, MAX_VARIABLE_CHARS, MAX_VARIABLES
from domain.projects import check_variable_name
from domain.workspace import check_branch
from store.rows import Page

T = TypeVar("T")


def rule(check: Callable[[str], object]) -> AfterValidator:
    """Apply a domain rule to one field, so that its refusal names the field."""

    def validate(text: str) -> str:
        try:
            check(text)
        except Invalid as refusal:
            raise ValueError(str(refusal)) from None
        return text

    return AfterValidator(validate)


def _refuse_nul(text: str) -> None:
    if "\0" in text:
        raise Invalid("the text holds a NUL character. Remove it, or send the data as an attachment.")


def _refuse_blank(text: str) -> None:
    if not text.strip():
        raise Invalid("the text is empty.")


def _refuse_line_breaks(text: str) -> None:
    if not text.isprintable() and any(character < " " for character in text):
        raise Invalid("write it on one line, with no control characters.")


NO_NUL, NOT_BLANK, ONE_LINE = rule(_refuse_nul), rule(_refuse_blank), rule(_refuse_line_breaks)

Id = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME_CHARS), ONE_LINE]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_CHARS), ONE_LINE]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000), ONE_LINE]
Prose = Annotated[str, StringConstraints(max_length=MAX_PROMPT_CHARS), NO_NUL]
Prompt = Annotated[Prose, NOT_BLANK]
Value = Annotated[str, StringConstraints(max_length=MAX_VARIABLE_CHARS), NO_NUL]
# A script saved on Windows would otherwise give the shell commands that end in a carriage return.
Script = Annotated[Value, NOT_BLANK, AfterValidator(lambda text: text.removeprefix("\ufeff").replace("\r\n", "\n"))]
Branch = Annotated[Line, rule(check_branch)]
Variables = Annotated[dict[Annotated[str, rule(check_variable_name)], Value], Field(max_length=MAX_VARIABLES)]
AttachmentIds = Annotated[list[Id], Field(max_length=MAX_ATTACHMENTS, description="From `POST /attachments`.")]


def optional() -> Any:
    """A field of an edit: it may be left out, but may be null only if its type says so."""
    return Field(default_factory=lambda: None)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def given(self, *without: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set if name not in without}

    def everything(self, *without: str) -> dict[str, Any]:
        return {name: value for name, value in self if name not in without}


class View(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    @classmethod
    def of(cls, row: object, **derived: Any) -> Self:
        return cls(**{name: getattr(row, name) for name in cls.__pydantic_fields__ if name not in derived}, **derived)


class Items(BaseModel, Generic[T]):
    items: Sequence[T]
    next: str | None = Field(description="The `cursor` of the next page, or null on the last.")

    @classmethod
    def of(cls, page: Page[T]) -> "Items[T]":
        return cls.model_construct(items=page.items, next=page.next)


class UsageView(View):
    tokens: int
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    cost_usd: float | None = Field(description="Null when a price is unknown.")

from typing import Annotated

from pydantic import ConfigDict, Field

from api.schemas.common import Body, Name, Prose
from api.schemas.follow_ups import Instruction
from domain.landing import Side


class LineComment(Body):
    repository: Name | None = Field(None, description="Needed if several repositories have a changed file of the path.")
    path: Annotated[str, Field(min_length=1, max_length=4096, description="As the list of changes names it.")]
    line: Annotated[int, Field(ge=1)]
    side: Side = Field("new", description="`old` counts lines in the file as it was, for one that was removed.")
    text: Instruction


class LineComments(Body):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"comments": [{"path": "cart.py", "line": 12, "text": "Round once."}], "text": "Nearly."}]
        }
    )

    comments: Annotated[list[LineComment], Field(min_length=1, max_length=100)]
    text: Prose = Field("", description="About the change as a whole.")

"""Every table, for whoever must miss none. Others import only those that they use."""

from sqlmodel import SQLModel
from sqlmodel.main import default_registry

from recollate.store import (  # noqa: F401
    held_tables,
    origins,
    review_tables,
    suggestion_tables,
    tables,
    team_tables,
)

TABLES = SQLModel.metadata.tables
MODELS = sorted((each.class_ for each in default_registry.mappers), key=lambda each: each.__name__)

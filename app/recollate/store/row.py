"""The base of every table."""

from sqlmodel import SQLModel


class Row(SQLModel):
    # A table's model is never validated, and building validators takes half of its import.
    model_config = SQLModel.model_config | {"defer_build": True}

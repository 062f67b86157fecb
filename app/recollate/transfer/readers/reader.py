"""What a format has to bring."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from recollate.transfer.incoming import Finding
from recollate.transfer.parcel import Parcel


@dataclass(frozen=True)
class Reader:
    key: str  # for --format
    title: str
    recognises: Callable[[Parcel], bool]
    read: Callable[[Parcel], Iterator[Finding]]  # a refusal from it stops the whole import

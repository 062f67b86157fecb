"""Stated limits. Each lies well above real use; docs/reference.md says what happens past it."""

from recollate.errors import TooLarge

FILE_BYTES = 4 * 1024 * 1024
CONFIG_BYTES = 64 * 1024 * 1024  # Claude Code keeps prompts and caches in its config
FRONTMATTER_CHARACTERS = 64 * 1024
NAME_CHARACTERS = 200
TYPE_CHARACTERS = 200
DESCRIPTION_CHARACTERS = 2_000
NOTE_CHARACTERS = 500
COMMENT_CHARACTERS = 2_000
COMMENTS_ON_A_MEMORY = 200
SETTING_CHARACTERS = 20_000
TOOL_TEXT_BYTES = 256 * 1024
TOOL_EDITS = 100
TOOL_SESSIONS = 10_000
IDLE_SESSION_SECONDS = 30 * 60
SEARCH_CHARACTERS = 1_000
REQUEST_BYTES = 8 * 1024 * 1024
ARCHIVE_BYTES = 1024 * 1024 * 1024  # unpacked
HISTORY_BYTES = 64 * ARCHIVE_BYTES  # a backup's old versions, each counted whole
ARCHIVE_ENTRIES = 250_000
FILE_NAME_CHARACTERS = 255
IMPORT_MEMORIES = 100_000
IMPORT_PROJECTS = 1_000  # new ones
IMPORT_JSON_BYTES = 256 * 1024 * 1024
BULK_MEMORIES = 5_000
HELD_SAVES = 5_000
HELD_SAVES_OF_ONE_AGENT = 500
DECIDED_SAVE_DAYS = 30  # for which a held save's text is kept, for an undo
SNOOZE_DAYS = 14  # unless another number is given
LONGEST_SNOOZE_DAYS = 365
CORRECTION_EDITS = 2_000
CORRECTION_TEXT_CHARACTERS = 20_000
REMOTE_PROJECTS = 1_000
PERSON_NAME_CHARACTERS = 60
SHORTEST_PASSWORD = 10
PASSWORD_CHARACTERS = 1_000
GUESSES_A_NAME = 10
GUESSES_AN_ADDRESS = 30
INVITATION_DAYS = 30
TOKEN_REQUESTS_A_MINUTE = 6_000
FOLDER_DEPTH = 32
LARGEST_NUMBER = 2**62  # SQLite's integers are 64 bits wide


def check_length(what: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise TooLarge(f"The {what} has {len(text):,} characters; the limit is {limit:,}.")

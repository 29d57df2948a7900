"""The largest inputs that saywhy takes, each well above real use."""

REVIEW_CHARACTERS = 100_000
ID_CHARACTERS = 1_000
REQUEST_CHARACTERS = 1_000
HISTORY_REVIEWS = 1_000
CONDITIONS = 1_000
QUOTAS = 10
LIST_LENGTH = 1_000
OFFSET = 100_000
CARE = 10
HTTP_BODY_BYTES = 10_000_000
HTTP_HEAD_BYTES = 60_000  # The address and headers
HTTP_BATCH = 1_000
HTTP_BATCH_REASONS = 10_000  # Entries, in a batch with reasons
HTTP_ITEMS = 100  # Profiles in one request
HTTP_WORKERS = 256
MCP_LIST_LENGTH = 50
REVIEWS = 2_000_000_000  # They are numbered in 32 bits.
ASPECTS = 64
EVENT_KINDS = 64
EVENT_DAYS = 36_500  # Before events expire
CONTEXTS = 32  # A set of contexts is the bits of a uint32.
LINE_CHARACTERS = 10_000_000  # A line of CSV or JSON Lines
JSON_CHARACTERS = 200_000_000  # One JSON value; the members of a top-level array count apart.
TABLE_COLUMNS = 2_000
EXPANSION = 100  # How many times a gzip or Excel file may grow, past its first 20 MB

"""Every limit on input. Past one, input is refused and never cut."""

from gwob_jax.errors import InputError

FILE_BYTES = 8 * 2**30
NESTING = 100
ALIASED_ITEMS = 1_000_000
HEADER_CHARACTERS = 100_000
SITES = 1_000_000
PAGES = 100
DESIGN_ENTRIES = 10_000
TRIGGERS = 30  # each takes a bit of one uint32, and two bits are spoken for
BANK_IDS = 2**16 - 1
PRODUCTS = 2_000_000
GOALS = 20_000_000
OPTIONS = 1_000
PRICE_CENTS = 2_000_000_000
LABEL_CHARACTERS = 1_000
INSTRUCTION_CHARACTERS = 5_000
ACTION_CHARACTERS = 100_000
ENVS = 2**22
ELEMENTS = 4_096
ROWS = 200
REQUIREMENTS = 31  # each takes a bit of one uint32, after the dummy row's
CELLS = 256  # an element names its cell in one byte
TOKENS = 256
UPDATE_STEPS = 2**28
PAGE_BYTES = 20 * 2**20  # of one HTML file
PAGE_TAGS = 100_000
SELECTOR_CHARACTERS = 100_000
SELECTOR_TESTS = 200_000_000  # a page's selectors times its elements
SITE_ELEMENTS = 1_024
SITE_CELLS = 255  # an element names its cell in one byte
SITE_OPTIONS = 100_000
SITE_STEPS = 31  # of a wizard; each takes a bit of one uint32
CONDITIONS = 256  # an element names each of its two in one byte
FACTS = 4_096  # the tests on single values that a site's conditions come to
OPERATIONS = 8
APP_TABLES = 8
APP_COLUMNS = 10  # with APP_TABLES, so that the forms and a list fit SITE_CELLS
APP_RECORDS = 250  # of a table; sorting compares each with each
REQUEST_BYTES = 4 * 2**20
BATCHED_REQUESTS = 1_024


def check(what: str, amount: int, limit: int) -> None:
    if amount > limit:
        shown = f"{amount:,}" if amount < 10**30 else "far more"
        raise InputError(f"{what}: {shown} is past the limit of {limit:,}")

"""gMiniWoB's 40 primitives. A new bundled primitive is one more entry at the end of `PRIMITIVES`."""

from gwob_jax.classic.dom.nodes import Block, Effect, Field
from gwob_jax.classic.forms.design import profile_values as values
from gwob_jax.classic.forms.design import widgets
from gwob_jax.classic.forms.design.controls import box_input, button, checkbox, heading, link, radio_group


def _text(key: str, pool: tuple[str, ...], constant: str, label: str, label_width: float) -> Block:
    return box_input(key, Field(key, pool, constant=constant), label, label_width)


def _bare(key: str, pool: tuple[str, ...], constant: str, placeholder: str, tag: str = "input_text") -> Block:
    return box_input(key, Field(key, pool, constant=constant), placeholder=placeholder, tag=tag)


_STATES = ("CA", "NY")

PRIMITIVES: dict[str, Block] = {
    "addressline1": _text("address_line1", values.STREETS, "413 E Mountain View", "Address", 51.36),
    "addressline2": _bare("address_line2", values.APARTMENTS, "2042", "Apt #"),
    "cabin": radio_group("cabin", "cabin", "Cabin", {"Economy": 58.36, "First": 27.22}),
    "captcha": _text("captcha", values.CAPTCHAS, "CaPtChA", "Enter Captcha", 89.5),
    "carousel": widgets.carousel(),
    "cart": widgets.cart(),
    "cc": radio_group(
        "credit_card_type", "credit_card_type", "Payment", {"Credit Card": 71.59, "Debit Card": 66.92}
    ),
    "cccvv": _text("credit_card_verification_code", values.CARD_CODES, "123", "CVV", 28.8),
    "ccexpdate": _text("credit_card_expiration", values.CARD_YEARS, "2025", "Expiration date", 93.41),
    "ccnumber": _text(
        "credit_card_number", values.CARD_NUMBERS, "0000 0000 0000 0000", "Credit card number", 119.83
    ),
    "city": _text("city", values.CITIES, "Mountain View", "City", 24.12),
    "dealmedia": widgets.deal(),
    "deck": widgets.deck(),
    "departureairport": _text("departureairport", values.ORIGINS, "San Francisco Airport (SFO)", "From", 32.67),
    "departuredate": _text("departuredate", values.DEPARTURES, "10/02/2020", "Depart", 42.03),
    "destinationairport": _text(
        "destinationairport", values.DESTINATIONS, "Los Angeles Airport (LAX)", "To", 14.8
    ),
    "destinationdate": _text("destinationdate", values.RETURNS, "10/03/2020", "Return", 42.03),
    "firstname": _text("name_first", values.FIRST_NAMES, "John", "First Name", 68.45),
    "flighttype": radio_group("flighttype", "flighttype", "", {"Oneway": 51.36, "Roundtrip": 60.7}),
    "footer1": widgets.footer(),
    "forgotpassowrd": link("forgotpassword", "Forgot password.", 108.17),
    "forgotusername": link("forgotusername", "Forgot user name.", 114.39),
    "fullname": _text("name_full", values.FULL_NAMES, "John Wick", "Full Name", 63.8),
    "header": heading("header", "Shipping Information", in_form=False),
    "header_login": heading("header", "Login", in_form=False),
    "header_select_items": heading("header", "Select items", in_form=False),
    "inpgroup1": box_input("inputgroup_p{p}", Field(None), placeholder="Search"),
    "lastname": _text("name_last", values.LAST_NAMES, "Wick", "Last Name", 67.7),
    "navbar": widgets.navbar(),
    "next_checkout": button("Checkout", Effect.NEXT),
    "next_login": button("Login and Checkout", Effect.NEXT),
    "next_login_page": button("Login", Effect.NEXT),
    "numberofpeople": box_input(
        "numberofpeople", Field("numberofpeople", values.PARTY_SIZES), "Number of passengers", 141.64,
        tag="input_number",
    ),
    "password": _bare("password", values.PASSWORDS, "pass", "Password", tag="input_password"),
    "rememberme": checkbox("rememberme", "rememberme", "Remember me", 92.59),
    "state": box_input("state", Field("state", _STATES, _STATES, initial="CA"), tag="select"),
    "stayloggedin": checkbox("stayloggedin", "stayloggedin", "Stay logged in", 88.73),
    "submit": button("Place Order", Effect.FINISH),
    "username": _bare("username", values.USERNAMES, "john@email.com", "Username"),
    "zipcode": _text("postal_code", values.POSTAL_CODES, "95123", "ZIP Code", 58.89),
}  # fmt: skip

NOTHING = "#none#"

# CoDE's designs give a primitive as an index, and levels and the generators draw from these alone. So a later
# primitive changes no table, and no checkpoint, but those of sites that use it.
NUMBERED_BLOCKS = dict(list(PRIMITIVES.items())[:40])
NUMBERED = (NOTHING, *NUMBERED_BLOCKS)

SPELLINGS = {"forgotpassword": "forgotpassowrd"}

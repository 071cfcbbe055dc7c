"""The values that profiles are drawn from. People, cards and addresses are made up."""


def _listed(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


FIRST_NAMES = _listed(
    "Amara, Bruno, Chen, Dalia, Elias, Farah, Gustav, Hana, Imani, Jonas, Keiko, Luis, Mira, Noor, Omar, Priya"
)
LAST_NAMES = _listed(
    "Abbott, Berg, Castillo, Dubois, Eze, Fischer, Gupta, Haddad, Ito, Jensen, Kowalski, Lund, Moreau, "
    "Novak, Okafor, Park"
)
FULL_NAMES = tuple(f"{first} {last}" for first, last in zip(FIRST_NAMES, reversed(LAST_NAMES), strict=True))
USERNAMES = tuple(f"{name.lower()}@example.com" for name in FIRST_NAMES)
PASSWORDS = tuple(
    f"{word}{17 + 9 * i}" for i, word in enumerate(_listed("otter, maple, comet, flint, dune, fern, opal, reed"))
)
CAPTCHAS = _listed("xK4pQ, mW7zr, Tb2nV, hJ9cd, Rq5Ly, fN3sG, vD8wa, Zu6eH")
STREETS = tuple(
    f"{12 + 83 * i} {street}"
    for i, street in enumerate(
        _listed("Alder St, Birch Ave, Canal Rd, Dover Ln, Elm Way, Ferry St, Grove Ave, Harbor Rd, Ivy Ct")
    )
)
APARTMENTS = _listed("2A, 3C, 7B, 11F, 14D, 204, 518, 1207")
CITIES = _listed("Albany, Boston, Chicago, Denver, El Paso, Fresno, Houston, Madison, Oakland, Portland, Reno")
POSTAL_CODES = _listed("02139, 10027, 12207, 53703, 60614, 77002, 80205, 89501, 93721, 94607, 97209")
CARD_NUMBERS = tuple(f"0000 {1111 * i} {1000 + 731 * i} {9000 - 617 * i}" for i in range(1, 9))
CARD_YEARS = tuple(str(year) for year in range(2027, 2035))
CARD_CODES = tuple(str(207 + 97 * i) for i in range(8))
ORIGINS = _listed("Atlanta (ATL), Boston (BOS), Chicago (ORD), Denver (DEN), Miami (MIA), Seattle (SEA)")
DESTINATIONS = _listed("Austin (AUS), Dublin (DUB), Lisbon (LIS), Nairobi (NBO), Osaka (KIX), Toronto (YYZ)")
DEPARTURES = tuple(f"{month:02d}/{3 + 2 * month:02d}/2027" for month in range(1, 7))
RETURNS = tuple(f"{month:02d}/{2 * month - 5:02d}/2027" for month in range(7, 13))
PARTY_SIZES = _listed("1, 2, 3, 4, 5")
CART_TOTALS = tuple(f"${amount}" for amount in range(10, 138))

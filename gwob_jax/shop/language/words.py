"""Classes of words, in the standard spelling of `words_of`."""

import re

from gwob_jax.shop.catalog.phrases import Phrase, words_of


def _class(text: str) -> frozenset[str]:
    return frozenset(word for each in text.split() for word in words_of(each))


# Every compiled shop knows these two lists, in this order, so stored runs depend on them.
COLOURS = """
    beige black blue brown gold gray green navy orange pink purple red silver tan teal white yellow
""".split()
MATERIALS = """
    bamboo canvas ceramic copper cork cotton denim enamel felt fleece glass hemp jute leather linen mesh neoprene
    nylon plastic polyester satin silk steel suede velvet wool
""".split()

HUES = _class(" ".join(COLOURS)) | _class(
    "aqua burgundy charcoal crimson cyan fuchsia indigo ivory khaki lilac magenta maroon mauve olive taupe turquoise "
    "violet"
)
SHADES = _class(
    "army baby bright burnt cobalt dark deep dusty emerald forest heather hot hunter ice jet kelly light lime matte "
    "midnight mint navy neon off olive pale pastel powder rose royal sage sky slate wine"
)
STUFFS = _class(" ".join(MATERIALS)) | _class(
    "acrylic aluminum brass bronze cashmere chrome down fur granite iron latex marble metal oak pine porcelain rattan "
    "rubber silicone stone titanium vinyl walnut wicker wood wooden"
)
SIZES = _class("xxs xs small medium large xl xxl xxxl xxxxl xxxxxl xxxxxxl twin queen king")
UNITS = _class(
    "oz fl lb kg g gram mg ml l liter gallon quart qt cup cm mm m meter inch ft feet foot gb tb watt w volt v mah pack "
    "count ct piece pc pcs wide narrow x"
)
OPTION_GROUPS = _class("color size flavor flavour scent fragrance style pattern finish")
FILLER = _class(
    "a about actually also am an and any anything are as at available be been being best better both budget but buy "
    "by can cheap choose color come comes cost costing costs could d decent do does either else fine find flavor for "
    "from get getting give go good got great had has have having hello help hey hi hoping i ideal ideally if in "
    "include includes including is it its just keep kind least like ll look looking lovely m made make maybe me more "
    "most much must my need needed needs new nice of ok okay on one ones only option or order our out pair pay "
    "perfect pick please plus possible prefer preferably preferred price priced quite range rather re really s select "
    "shop should show size so some something sort spend sure t take than thank thanks that the their them these they "
    "thing this those though to too total type us use ve version very want wanted wants was we wear what which will "
    "wish with work works would you your after being chance contain contains cheaper "
    "inexpensive affordable limit spending worth"
)
_ADJECTIVE_TAILS = _class(
    "big blocking clean compact cozy dry durable extra fast fit free friendly heavy light lightweight long mini "
    "modern natural organic proof quality resistant round safe short slim slip soft sturdy tall thick thin vegan warm "
    "wash wide"
)
_ADJECTIVE = re.compile(r".{3,}(?:[ai]ble|less|proof|ful|ous|[^e]ed)")
_NOUNS = _class("vegetable turntable timetable seabed daybed bobsled")


def is_adjective(word: str) -> bool:
    """Whether it describes a thing more often than it names one."""
    classes = (HUES, STUFFS - {"glass", "iron"}, SIZES, UNITS - {"cup", "pack", "meter"}, _ADJECTIVE_TAILS)
    is_listed = any(word in members for members in classes) or word[0].isdigit()
    return is_listed or bool(_ADJECTIVE.fullmatch(word) and word not in _NOUNS)


def is_colour(phrase: Phrase) -> bool:
    return phrase[-1] in HUES and SHADES.issuperset(phrase[:-1])


def is_size(phrase: Phrase) -> bool:
    return len(phrase) == 1 and phrase[0] in SIZES


def is_measure(phrase: Phrase) -> bool:
    return len(phrase) > 1 and phrase[0][0].isdigit() and phrase[-1] in UNITS


def other_forms(text: str) -> list[str]:
    """'hooded' for 'hood', and the other way round. Most of these are no words, and so match nothing."""
    if text.endswith("ed") and len(text) > 5:
        return [text[:-2], text[:-1]]
    if text.endswith("wooden"):
        return [text[:-2]]
    stem = text.removesuffix("s")
    return [f"{stem.removesuffix('e')}ed", f"{stem}en"] if stem[-1:].isalpha() else []


def class_of(phrase: Phrase) -> str:
    """'color', 'size', 'measure', 'stuff' or ''. Two of one class are rivals."""
    tests = {"color": is_colour, "size": is_size, "measure": is_measure, "stuff": lambda words: words[-1] in STUFFS}
    return next((name for name, test in tests.items() if phrase and test(phrase)), "")

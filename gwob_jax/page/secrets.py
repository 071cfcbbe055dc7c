"""Which keys hold secrets, and of what kind. The same words tell which controls ask for one."""

import re
from collections.abc import Iterable, Sequence

from gwob_jax.page.words import words_of

MASK = "••••••••"
PASSWORD, CARD_NUMBER, CARD_CODE = "password", "card number", "card security code"
TOKEN, IDENTITY = "token", "identity number"

PASSWORD_WORDS = (
    r"\bpass ?(?:word|phrase|code|wd|wort)?s?\b|password|passwort|passwd|\b(?:user|new|old)?(?:pwd?|psw|pswd|pword)\b|"
    r"kennwort|mot de passe|\bmdp\b|contrase[ñn]a|\bclave\b|senha|palavra passe|wachtwoord|парол|has[łl]o|hesl[oa]|"
    r"lösenord|adgangskode|kodeord|passord|salasana|[şs]ifre|parol[aă]|jelszó|kata sandi|mật khẩu|パスワード|密码|密碼|"
    r"비밀번호|κωδικόσ|كلمة ال(?:مرور|سر)|رمز عبور|סיסמה|รหัสผ่าน|lozinka|geslo|slaptažodis|contrasenya"
)
# In lower case, with a space between words. The first kind that fits wins.
_KINDS = {
    "one-time code": (
        r"\bone ?time\b|\b[th]?otp\b|\b2 ?(?:fa|factor|step)\b|\b[mt]fa\b|\b(?:two|second|multi) ?(?:factor|step)|"
        r"authenticator|(?<!card )\b(?:verification|verify|authentication|auth|sms|login|backup|recovery|confirmation) "
        r"?(?:pass ?)?code|code (?:from|sent|we|that|in your)\b|\b6 digit|einmal|bestätigungscode|\btan\b|usage unique|"
        r"code de vérification|código de verifica|codice di verifica|код подтверждения|одноразов|"
        r"验证码|ワンタイム|인증번호"
    ),
    CARD_CODE: (
        r"\b(?:cvv|cvc|csc|cvn|ccv|cvd|cv 2)\b|card ?(?:security|verification|code)|\bcc cid\b|\bsecurity code|"
        r"pr[üu]f(?:nummer|ziffer)|cryptogramme|código de segur|codice di sicurezza|セキュリティコード|安全码"
    ),
    "PIN": r"\bpin\b(?! ?code)|\bgeheimzahl|пин код|暗証番号",
    "security answer": r"(?:security|secret) (?:answer|question)|maiden name|memorable|(?:password|pass) hint",
    TOKEN: (
        r"\btoken\b|\b(?:api|secret|access|private|licen[cs]e|ssh) ?key\b|client secret|^secret$|"
        r"\b(?:seed|recovery) phrase"
    ),
    "social security number": r"\bssn\b|social security",
    IDENTITY: r"national (?:insurance|id)|passport (?:number|no)|\btax id\b",
    "bank account": r"\biban\b|\bbank account(?! (?:holder|name))|\baccount (?:number|no|num)\b|kontonummer",
    CARD_NUMBER: (
        r"card ?(?:number|no|num|nr)\b|number on (?:the |your )?card|\b(?:credit|debit|payment) ?card$|\bcredit number|"
        r"\bcc ?(?:num|no\b)|"
        r"^(?:cc|pan|card)$|kartennummer|^kreditkarte$|num[ée]ro de (?:la )?carte|número de (?:la )?tarjeta|"
        r"número do cartão|numero (?:della |di )?carta|kaartnummer|kortnummer|kortin numero|номер карты|numer karty|"
        r"kart numaras|αριθμόσ κάρτασ|カード番号|卡号|카드 번호"
    ),
    PASSWORD: PASSWORD_WORDS,
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_BEFORE_A_PAYMENT_CARD = """
    credit debit payment pay bank visa mastercard master amex billing checkout order cc enter your the a my new valid
    full long digit on of txt tb input field form data
""".split()
_OTHER_CARDS = re.compile(
    r"loyal|librar|\bgift|member|reward|bonus|\bclub|kunden|geschenk|treue|fid[eé]l|cadeau|regalo|identi|vitale|会員|会员"
)
_ARTICLES, _LINKS = ("the", "a", "my", "its", "their", "new"), ("and", "then", "to")
_FILLERS = ("is", "to", "of", "set", "=", ":", "-")
_SHORTEST_PART = 4  # a shorter secret is masked only where it is the whole text


def spaced(text: str) -> str:
    return " ".join(word for word in words_of(text) if word not in "*?@")


def names_another_card(text: str) -> bool:
    """Such as a library's or a loyalty card."""
    words = spaced(text)
    before = re.findall(r"(\w+) card\b", re.sub(r"\bcard types?\b", "", words))  # as in "accepted card types"
    return bool(_OTHER_CARDS.search(words)) or any(word not in _BEFORE_A_PAYMENT_CARD for word in before)


def kind_named(text: str) -> str | None:
    words = spaced(text)
    kind = next((kind for kind, pattern in _PATTERNS.items() if pattern.search(words)), None)
    return None if kind == CARD_NUMBER and names_another_card(text) else kind


def _is_card_number(value: str) -> bool:
    """By its length and Luhn's check digit."""
    digits = re.sub("[ -]", "", value)
    if not re.fullmatch("[2-6][0-9]{13,18}", digits):
        return False
    return sum(sum(divmod(int(digit) * (1 + i % 2), 10)) for i, digit in enumerate(reversed(digits))) % 10 == 0


def kind_of_secret(key: str, value: str) -> str | None:
    """None for a value that is no secret. A card's number is one under any key."""
    return kind_named(key) or (CARD_NUMBER if _is_card_number(value) else None)


def secrets_of(rows: Iterable[tuple[str, str]]) -> list[str]:
    return sorted({value for key, value in rows if value and kind_of_secret(key, value)}, key=len, reverse=True)


def secrets_in_words(rows: Sequence[tuple[str, str]]) -> dict[str, str]:
    """The kind of each secret among an instruction's rows, as in `password is X`, `X as the password` and `its
    password to X`. Where the instruction says `the password of Ada to X`, it is the word after that `to`.
    """
    values, found = [value for _, value in rows], {}
    words = [value.lower() if '"' not in key else "" for key, value in rows]  # what is quoted names nothing
    for place, value in enumerate(values):
        if _is_card_number(value):
            found[value] = CARD_NUMBER
        kind = kind_named(words[place]) if words[place].isalpha() else None
        phrase = " ".join(words[max(place - 1, 0) : place + 1])
        if not kind and words[place].isalpha() and not kind_named(words[place - 1] if place else ""):
            kind = kind_named(phrase)
        if not kind:
            continue
        before, after = [i for i in range(place) if words[i] not in _ARTICLES], words[place + 1 :]
        if (
            len(before) > 1
            and words[before[-1]] == "as"
            and (not after or after[0] in _LINKS or len(rows[place][0]) > 1)
        ):
            found[values[before[-2]]] = kind
        elif after[:1] in (["of"], ["for"]) and "to" in after[:-1]:
            found[values[place + 2 + after.index("to")]] = kind
        elif named := [value for value, word in zip(values[place + 1 :], after, strict=True) if word not in _FILLERS]:
            found[named[0]] = kind
    return found


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= _SHORTEST_PART or text == secret:
            text = text.replace(secret, MASK)
    return text

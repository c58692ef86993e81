"""Changes that keep a file's syntax, since random bytes seldom get past its parser."""

import json
import re

ODD_VALUES = [
    *(
        "0",
        "-1",
        "1",
        "255",
        "256",
        "65535",
        "65536",
        "4294967296",
        str(2**63),
        str(-(2**63)),
        "9" * 30,
    ),
    *("0.5", "1e400", "true", "false", "null", "[]", "{}", "[[]]", "[1, 2]", '["x"]', '""', '"x"'),
    *('"\\u0000"', '"\\ud800"', '"../x"', '"x[0]"', '"objects"', '"tiles"', '"text"', '"flags"'),
]
ODD_TERMS = [
    *(
        "0",
        "-1",
        "64",
        "2**63",
        "9" * 30,
        "1e308",
        "0.5",
        "''",
        "'a'",
        "true",
        "[]",
        "[1, 'a']",
        "()",
    ),
    *("bag", "tiles", "objects", "story", "lines", "companion", "mode", "text", "logo", "drops.x"),
]
FORMS = [
    *(
        f"{it}(%s)"
        for it in [
            "abs",
            "min",
            "max",
            "sum",
            "any",
            "all",
            "len",
            "argmin",
            "argmax",
            "int",
            "str",
            "lower",
            "prev",
            "delta",
            "changed",
            "start",
            "total",
            "highest",
            "lowest",
            "ever",
            "lasted",
            "novel",
            "not",
            "-",
            "~",
        ]
    ),
    *(
        f"(%s {it} %s)"
        for it in "+ - * / // % ** << >> & | ^ == < in and or".replace("%", "%%").split()
    ),
    *("%s[%s]", "[%s, %s]", "max(%s, %s)", "(%s if %s else %s)", "[%s for it in %s if %s]"),
]

_TOKEN = re.compile(r"""\[[^\[\]\n]*\]|"[^"\n]*"|'[^'\n]*'|-?[\w.]+""")


def _expression(chance, words, depth=2):
    if not depth or chance.random() < 0.3:
        return chance.choice(chance.choice([ODD_TERMS, words]))
    form = chance.choice(FORMS)
    return form % tuple(_expression(chance, words, depth - 1) for _ in range(form.count("%s")))


def with_a_token_changed(data, chance):
    text = data.decode("latin-1")
    if not (tokens := list(_TOKEN.finditer(text))):
        return data
    token, words = chance.choice(tokens), [it[0] for it in chance.choices(tokens, k=8)]
    if "{" in text or "\n" in text:
        quoted = json.dumps(_expression(chance, words))
        new = chance.choice([*chance.choices(ODD_VALUES, k=4), words[0], quoted])
    else:
        new = _expression(chance, words)
    return (text[: token.start()] + new + text[token.end() :]).encode("latin-1")


def with_bytes_changed(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        news = chance.randbytes(1), data[other : other + 3]
        data[at : at + chance.randrange(3)] = chance.choice(news)
    return bytes(data)

"""Random JSON for VARIANT columns, and the shapes that they are shredded by."""

import json
from decimal import Decimal

KEYS = ["a", "b", "c", "list", "a.b", "größe", "", "value", "typed_value"]
SCALARS = [
    *("null", "true", "false", "0", "-1", "127", "128", "-32769", "2147483648", "9223372036854775807"),
    *("9223372036854775808", "1.5", "-0.25", "3.0", "0.000000000001", "1234567890.1234567890123", "1e3", "-2.5E-7"),
    *('""', '"12"', '"null"', r'"tab\t \"q\" \u00e9 \ud83d\ude42"', '"' + "long " * 60 + '"'),
]


def random_json(random, depth=3):
    """Mostly objects at the top, whose keys tend to keep their kinds, as real data does."""
    kind = random.random()
    if depth == 0 or kind > 0.3 * depth:
        return random.choice(SCALARS)
    if kind < 0.08:
        return "[" + ", ".join(random_json(random, depth - 1) for _ in range(random.randrange(4))) + "]"
    usual = {
        "a": lambda: str(random.randrange(-1000, 1000)),
        "b": lambda: json.dumps(random.choice(["oak", "elm"])),
        "list": lambda: "[" + ", ".join(random_json(random, depth - 1) for _ in range(random.randrange(3))) + "]",
    }
    members = [
        (key, usual[key]() if key in usual and random.random() < 0.8 else random_json(random, depth - 1))
        for key in random.sample(KEYS, random.randrange(6))
    ]
    return "{" + ", ".join(f"{json.dumps(key)}: {value}" for key, value in members) + "}"


def parse(text):
    """Numbers are exact, and booleans differ from them."""

    def tagged(value):
        if isinstance(value, dict):
            return {key: tagged(member) for key, member in value.items()}
        if isinstance(value, list):
            return [tagged(element) for element in value]
        return (value,) if isinstance(value, bool) else value

    return tagged(json.loads(text, parse_float=Decimal))


def row_type(**fields):
    """In Paimon's JSON."""
    return {"type": "ROW", "fields": [{"id": i, "name": n, "type": t} for i, (n, t) in enumerate(fields.items())]}


def array_type(element):
    return {"type": "ARRAY", "element": element}


def shredded_as(shape):
    return {"variant.shreddingSchema": json.dumps(row_type(v=shape))}


SHAPE = row_type(
    a="INT",
    b="STRING",
    c=row_type(a="DECIMAL(9, 2)", b="BOOLEAN", c="DOUBLE"),
    list=array_type(row_type(a="TINYINT", list=array_type("VARIANT"))),
    value="VARIANT",
)
SHREDDINGS = {
    "plain": {},
    "given": shredded_as(SHAPE),
    "scalar": shredded_as("BIGINT"),
    "inferred": {"variant.inferShreddingSchema": "true", "variant.shredding.maxInferBufferRow": "50"},
}

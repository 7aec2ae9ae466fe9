"""Mutations of bytes, text, trees and arrays. Each takes a `random.Random` first."""

import copy
import json
import math
import re
import zipfile
from functools import cache
from io import BytesIO

import numpy as np
import yaml

from bbd_controller.core.arrays import pack

NUMBERS = (
    *(0, 1, -1, 2, 3, 15, 16, 17, 31, 64, 65, 255, 256, 4096, 65_000, 65_536),
    *(2**31, 2**32, 2**63 - 1, 2**64 - 1, 10**30, -(2**63)),
    *(0.5, -0.5, 0.01, 1e-9, 1e-320, 1e6, 1e30, 3e38, 1e308, -1e308, math.inf, math.nan),
)
WORDS = (
    *("", " ", "none", "time_s", "tick", "interval_s", "halted", "true", "1e3", "0x10", "1,5"),
    *("a\nb", "\0", "\udc80", "é→𝄞", "$\\bad{$", "{}", "%s", "../x", "~nobody-at-all/x"),
    *("x" * 5000, "9" * 5000),
)
_MARKS = (*"[]{}:,;-#&*!|>'\"\\\n\t\r ?=%@.", ": ", "- ", "*a", "&a ", "---\n", '"\\U99999999"')
_DTYPES = "f2 f4 f8 >f4 g i1 i8 u1 u2 >u2 u8 ? c8 U3 S3 M8[s] V4".split()  # noqa: SIM905


def some(random):
    """Mostly one, so that the rest of the sample still passes."""
    return range(random.choice((1, 1, 1, 1, 2, 2, 3, 6)))


def mutate_bytes(random, data):
    data = bytearray(data)
    for _ in some(random):
        # Headers and directories lie at the ends.
        near = random.randrange(min(len(data), 200) + 1)
        at = random.choice((random.randrange(len(data) + 1), near, len(data) - near))
        size, other = random.choice((1, 1, 2, 4, 8, 64)), random.randrange(len(data) + 1)
        edge = random.choice((0, 1, 2**28, 2 ** (8 * size - 1) - 1, -1)) % 256**size
        data[at : at + size], is_cut = random.choice(
            (
                (bytes(byte ^ 1 << random.randrange(8) for byte in data[at : at + size]), False),
                (edge.to_bytes(size, "little"), False),
                (random.randbytes(size), False),
                (data[other : other + size], False),
                (data[other : other + 4 * size], False),
                (b"", random.random() < 0.5),
            )
        )
        data = data[:at] if is_cut else data
    return bytes(data)


def mutate_text(random, text):
    tokens = re.findall(r"[\w.]+|.", text, re.DOTALL) or [""]
    for _ in some(random):
        at, mark = random.randrange(len(tokens)), random.choice(_MARKS)
        numeric = [index for index, token in enumerate(tokens) if token[:1].isdigit()]
        if numeric and random.random() < 0.4:
            tokens[random.choice(numeric)] = str(random.choice(NUMBERS))
        else:
            news = "", mark, mark * 2000, tokens[at] + mark, *random.choices(tokens, k=2)
            tokens[at] = random.choice((*news, random.choice(WORDS)))
    return "".join(tokens)


def as_bytes(text):
    return text.encode(errors="surrogateescape")


def _places(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from _places(tree[key])


def _like(random, value, others):
    """Return another value of the same kind, which has a chance of being accepted."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        near = value + 1, value - 1, value * 2, -value, value * 16
        return random.choice(random.choice((NUMBERS, near)))
    if isinstance(value, list) and value:
        return random.choice((value[1:], value[::-1], value + value[:1], [], value * 40))
    alike = [each for each in others if type(each) is type(value)]
    return copy.deepcopy(random.choice(alike))


def mutate_tree(random, tree):
    root = [json.loads(json.dumps(tree))]
    sizes = [(owner, key) for owner, key in _places(root) if type(owner[key]) is int]
    if sizes and random.random() < 0.3:  # Often still valid, and kernels must handle every size.
        for owner, key in random.choices(sizes, k=len(some(random))):
            owner[key] = random.choice((1, 2, 3, 8, 15, 16, 17, 33, 65, owner[key] + 1))
        return root[0]
    for _ in some(random):
        places = list(_places(root))[:2000]
        (owner, key), others = random.choice(places), [each[at] for each, at in places]
        way = random.random()
        if way < 0.6:
            owner[key] = _like(random, owner[key], others)
        elif way < 0.7 and owner is not root:
            del owner[key]
        elif way < 0.77 and isinstance(owner, dict):
            owner[random.choice(WORDS)] = owner.pop(key)
        else:
            odd = None, [], {}, [owner[key]], {"a": owner[key]}, random.choice(others)
            owner[key] = copy.deepcopy(random.choice(random.choice((odd, WORDS, NUMBERS))))
    return root[0]


def mutate_json(random, text):
    way = random.random()
    if way < 0.02:
        depth = random.choice((150, 900, 100_000))
        return f'{text.rstrip()[:-1]}, "deep": {"[" * depth}{"]" * depth}}}'
    if way < 0.1:
        return mutate_text(random, text).encode(errors="replace").decode()
    return json.dumps(mutate_tree(random, json.loads(text)))


def spoil_array(random, array):
    array, way = np.array(array), random.random()
    if way < 0.6 and array.size and array.dtype.kind in "fiu":
        for _ in some(random):
            number = random.choice((*NUMBERS, float(array.max()) + 1, float(array.max())))
            where = random.randrange(array.size) if random.random() < 0.9 else slice(None)
            array.flat[where] = np.array(float(number)).astype(array.dtype)
        return array
    if way < 0.8 and array.dtype.kind in "fiu":
        return array.astype(random.choice(_DTYPES[:-2]))
    shapes = array.T, array[None], array.ravel(), array.ravel()[:0], np.repeat(array[None], 2, -1)
    return random.choice((*shapes, np.zeros(array.shape, random.choice(_DTYPES))))


def mutate_arrays(random, arrays):
    arrays = dict(arrays)
    for _ in some(random) if arrays else ():
        name = random.choice(list(arrays))
        if (way := random.random()) < 0.05 and len(arrays) > 1:
            del arrays[name]
        elif way < 0.1:
            arrays["extra"] = arrays[name]
        else:
            arrays[name] = spoil_array(random, arrays[name])
    return arrays


def mutate_archive(random, arrays):
    """Mutate the zip itself, or one member's .npy header under a correct checksum."""
    source, packed = zipfile.ZipFile(BytesIO(pack(arrays))), BytesIO()
    victim = random.choice(source.namelist()) if random.random() < 0.5 else None
    method = random.choice((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
    with zipfile.ZipFile(packed, "w") as archive:
        for name in source.namelist():
            data = source.read(name)
            if name == victim:
                head, _, body = data[10:].partition(b"\n")
                head = as_bytes(mutate_text(random, head.decode().strip()))[:60_000] + b"\n"
                whole = data[:8] + len(head).to_bytes(2, "little") + head + body
                data = random.choice((whole, whole, mutate_bytes(random, data)))
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return packed.getvalue() if victim else mutate_bytes(random, packed.getvalue())


def mutate_yaml(random, text):
    way = random.random()
    if way < 0.01:  # A few lines that stand for 9 ** 12 values.
        levels = (f"&a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12))
        lines = text.splitlines()
        at = random.choice([n for n, line in enumerate(lines) if ": " in line])
        lines[at] = f"{lines[at].partition(': ')[0]}: [&a0 x, {', '.join(levels)}]"
        return "\n".join(lines).encode()
    if way < 0.1:
        return mutate_bytes(random, text.encode(random.choice(("utf-8", "utf-16"))))
    if way < 0.5:
        return as_bytes(mutate_text(random, text))
    return json.dumps(mutate_tree(random, _tree(text))).encode()  # JSON is YAML.


_tree = cache(yaml.safe_load)

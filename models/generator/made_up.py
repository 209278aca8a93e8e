"""Random names, and the ways in which people get names slightly wrong."""

import random
import string

_ONSETS = "b br c d f g h j k l m n p r s sh st t th v w z"
_RIMES = "a an ar e el en er i in is o on or u ia ett old"
_GIVEN = (
    "Anna Ben Clara David Elena Frank Grace Hugo Iris Jack Karl Laura Mark Nina Oscar Paul Rose Sam Tom Will"
)
_FAMILY = (
    "Baker Brown Clark Fox Garcia Green Hall King Lee Long Meyer Novak Park Rossi Silva Stone Ward Young"
)


def coined_word(rng: random.Random) -> str:
    syllables = (rng.choice(_ONSETS.split()) + rng.choice(_RIMES.split()) for _ in range(2))
    return "".join(syllables).title()


def person_name(rng: random.Random) -> str:
    given, family = (rng.choice([coined_word(rng), rng.choice(usual.split())]) for usual in (_GIVEN, _FAMILY))
    rare = [
        f"{given} {rng.choice('ABCDEJM')}. {family}",
        f"{given} of {coined_word(rng)}",
        f"{given} van der {family}",
    ]
    return rng.choice(
        [*[f"{given} {family}"] * 9, *rare, f"{given} {family} {rng.choice(['II', 'Jr', 'the Elder'])}"]
    )


def variation(names: list[str], rng: random.Random) -> str:
    """A new name in the style of others, which may share words with them."""
    words = rng.choice(names).split()
    words[rng.randrange(len(words))] = rng.choice(
        [coined_word(rng), rng.choice(rng.choice(names).split()).title()]
    )
    return " ".join(words)


def as_typed(name: str, is_person: bool, rng: random.Random) -> str:
    roll, words = rng.random(), name.split()
    if roll < 0.04 and len(name) > 5:
        at = rng.randrange(1, len(name) - 1)
        return name[:at] + rng.choice(["", name[at] * 2, rng.choice("aeiou")]) + name[at + 1 :]
    if roll < 0.1 and len(words) > 1:
        titled = f"{rng.choice(['Ms.', 'Mr', 'Dr.', ''])} {words[-1]}".strip()
        return titled if is_person else max(words, key=len)
    if roll < 0.15:
        return rng.choice(['"{}"', "'{}'"]).format(name)
    return name.lower() if roll < 0.25 else string.capwords(name) if roll < 0.3 else name

"""Which of the given numbers the literals of an answer stand for.

Mostly that is plain. But with `--concat` 12 may be the given 12 or 1 and 2 joined, and where -3 or
9/8 is given, the same text may also be an operation. The answer gets the reading that suits it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from recursa.core.integers import shorten
from recursa.expr.arithmetic import Value, divide, negate, value_text
from recursa.expr.checking.parsing import Item
from recursa.expr.checking.verdict import Fault, FaultError
from recursa.expr.rules import Rules
from recursa.expr.trees import Tree

_MOST_READINGS = 64
_MOST_MATCHING_STEPS = 20_000


def readings(items: list[Item], known: Counter[Value]) -> Iterator[list[Item]]:
    """`items`, with some of what spells a `known` negative or fraction taken as that number.

    The first reading takes as many as there are of each.
    """
    sites = [site for place in range(len(items)) for site in _sites(items, place) if known[site[2]]]
    sizes = range(min(len(sites), known.total()), -1, -1)
    choices = (chosen for size in sizes for chosen in combinations(sites[:12], size))
    greedy = [_compatible(sites, known)]
    fitting = (list(chosen) for chosen in choices if len(_compatible(chosen, known)) == len(chosen))
    for chosen in (*greedy, *islice(fitting, _MOST_READINGS if sites else 0)):
        reading = list(items)
        for start, stop, value in reversed(chosen):
            reading[start:stop] = [Tree("", value), *["*"] * ("*" in items[start:stop])]
        yield reading


_Site = tuple[int, int, Value]
# In postfix, with n for a literal. 4 * 2/3 comes as 4 2 * 3 /, and has the value of 4 * (2/3).
_SPELLINGS = [
    spelling.split()
    for spelling in ("n neg * n /", "n neg n /", "n n / neg", "n * n /", "n n /", "n neg")
]


def _sites(items: list[Item], start: int) -> Iterator[_Site]:
    """The stretches from `start` that spell -a/b, -(a/b), a/b or -a, longest first."""
    window = items[start : start + len(_SPELLINGS[0])]
    values = [item.value for item in window if isinstance(item, Tree)]
    shape = ["n" if isinstance(item, Tree) else item for item in window]
    for spelling in _SPELLINGS:
        if shape[: len(spelling)] == spelling:
            value = divide(values[0], values[1]) if "/" in spelling else values[0]
            if value and (value[1] > 1 or ("/" not in spelling and value[0])):
                yield start, start + len(spelling), negate(value) if "neg" in spelling else value


def _compatible(sites: Sequence[_Site], known: Counter[Value]) -> list[_Site]:
    taken: list[_Site] = []
    for site in sites:
        overlaps = taken and site[0] < taken[-1][1]
        if not overlaps and sum(other[2] == site[2] for other in taken) < known[site[2]]:
            taken.append(site)
    return taken


def match(
    leaves: Sequence[Tree], numbers: Sequence[Tree], rules: Rules, *, ordered: bool, every: bool
) -> list[tuple[int, ...]] | None:
    """For each leaf, the places of the numbers that it is written with. None if there are none.

    If `ordered`, the places must rise. With `every`, no number may be left over.
    """
    dead_ends: set[tuple[int, int, int]] = set()

    def free(used: int) -> Iterator[int]:
        places = range(used.bit_length() if ordered else 0, len(numbers))
        unused = [place for place in places if not used >> place & 1]
        if ordered and every:
            return iter(unused[:1])
        return iter({numbers[place]: place for place in reversed(unused)}.values())

    def rest(index: int, at: int, used: int) -> list[tuple[int, ...]] | None:
        """The places from character `at` of leaf `index` on."""
        if index == len(leaves):
            return None if every and used.bit_count() < len(numbers) else []
        if (index, at, used) in dead_ends:
            return None
        if len(dead_ends) > _MOST_MATCHING_STEPS:
            raise FaultError(
                "too_large", "The digits can be matched to the numbers in too many ways."
            )
        leaf = leaves[index]
        for place in free(used):
            for end in _ends(leaf, at, numbers[place], rules):
                done = end == len(leaf.text)
                after = rest(index + done, 0 if done else end, used | 1 << place)
                if after is not None:
                    return [(place,), *after] if done else [(place, *after[0]), *after[1:]]
        dead_ends.add((index, at, used))
        return None

    return rest(0, 0, 0)


def _ends(leaf: Tree, at: int, number: Tree, rules: Rules) -> Iterator[int]:
    """Where in the text of `leaf` the given `number` can end, if it starts `at`."""
    text = leaf.text
    if at == 0 and leaf.value == number.value:
        yield len(text)
    has_leading_zero = text[:1] == "0" and text[1:2].isdigit()
    at += rules.decimals and text[at : at + 1] == "."
    if not has_leading_zero and number.text.isdigit() and text.startswith(number.text, at):
        end = at + len(number.text)
        if rules.concat or end == len(text):
            yield end


def wrong_numbers(leaves: Sequence[Tree], numbers: Sequence[Tree], rules: Rules) -> Fault | None:
    """The first leaf for which no numbers are left, if there is one."""
    for count in range(1, len(leaves) + 1):
        if match(leaves[:count], numbers, rules, ordered=False, every=False) is None:
            leaf = leaves[count - 1]
            return number_fault(
                leaf, bool(match([leaf], numbers, rules, ordered=False, every=False))
            )
    return None


def number_fault(leaf: Tree, is_given: bool) -> Fault:
    name = shorten(leaf.text) or shown(leaf.value)
    return (
        "wrong_numbers",
        f"{name} is {'used up already' if is_given else 'not one of the numbers'}.",
    )


def unused(leaves: Sequence[Tree], numbers: Sequence[Tree], rules: Rules) -> list[Tree]:
    """The numbers that are left over, for leaves that can be matched."""
    if match(leaves, numbers, rules, ordered=False, every=True) is not None:
        return []
    places = match(leaves, numbers, rules, ordered=False, every=False) or []
    used = {place for own in places for place in own}
    return [number for place, number in enumerate(numbers) if place not in used]


def shown(value: Value) -> str:
    p, q = value
    return str(p) if q == 1 and -(2**64) < p < 2**64 else shorten(value_text(value))


def listed(values: Sequence[Value]) -> str:
    return shorten(", ".join(map(value_text, values)), 120)

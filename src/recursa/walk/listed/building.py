"""Tables from a matrix and from the edges of a graph."""

import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from recursa.core.errors import InputError
from recursa.core.floats import is_rounded
from recursa.core.run import Run
from recursa.walk.arguments import at_most, is_hashable, is_list, wrong_type
from recursa.walk.chain.graphs import Graph
from recursa.walk.chain.partition import FALLEN, State
from recursa.walk.listed.table import (
    Table,
    edge_name,
    made_whole,
    weight_array,
    with_edges,
    with_loops,
)
from recursa.walk.results.numbers import decimal_text, is_short, number_text

MAX_EDGES = 50_000_000


def from_matrix(
    matrix: Any, names: Iterable[State] | None, normalize: bool, leak: bool, run: Run
) -> Table:
    if normalize and leak:
        raise InputError("Give `normalize=True` or `leak=True`, not both.")
    if isinstance(matrix, Mapping):
        names, matrix = _from_mapping(matrix, names)
    elif hasattr(matrix, "columns") and hasattr(matrix, "index"):  # A frame of pandas.
        order = column_order(list(matrix.index), list(matrix.columns))
        labels = matrix.columns if list(matrix.index) == list(range(len(matrix))) else matrix.index
        names, matrix = labels if names is None else names, matrix.to_numpy()[:, order]
    entries = _entries(matrix)
    states = [None, *_names(names, len(entries) - 1)]
    graph, units = made_whole(entries, edge_name(states, entries), run, exactly=leak)
    if not normalize:
        graph = _stochastic(graph, units, _rounding(entries.weights), states, leak)
    return Table(states, {state: i for i, state in enumerate(states)}, with_loops(graph))


def from_edges(edges: Any, directed: bool | None, run: Run) -> Table:
    numbers: dict[State, int] = {None: FALLEN}
    if hasattr(edges, "is_directed"):  # A graph of NetworkX.
        directed = edges.is_directed() if directed is None else directed
        numbers |= {node: i for i, node in enumerate(edges, 1)}
        edges = edges.edges(data="weight", default=1)
    elif hasattr(edges, "itertuples"):
        edges = edges.itertuples(index=False)
    elif isinstance(edges, Mapping) and callable(edges):  # Its `edges`.
        edges = edges(data="weight", default=1)
    elif isinstance(edges, Mapping) or not is_list(edges):
        raise wrong_type("A graph", "one of NetworkX, or a list of pairs or triples", edges)
    sources, ends, weights = [], [], []
    for given in at_most(edges, MAX_EDGES, "edges"):
        edge = given.tolist() if isinstance(given, np.ndarray) else given
        is_edge = isinstance(edge, tuple | list) and len(edge) in (2, 3)
        if not is_edge or not all(x is not None and is_hashable(x) for x in edge[:2]):
            raise wrong_type("An edge", "two states, and perhaps a weight", given)
        pair = [numbers.setdefault(state, len(numbers)) for state in edge[:2]]
        for source, end in [pair] if directed or pair[0] == pair[1] else [pair, pair[::-1]]:
            sources.append(source)
            ends.append(end)
            weights.append(edge[2] if len(edge) == 3 else 1)
    if len(states := list(numbers)) == 1:
        raise InputError("The graph has no nodes.")
    graph = _graph(np.array(sources, int), np.array(ends), weight_array(weights), len(states))
    return Table(states, numbers, with_loops(made_whole(graph, edge_name(states, graph), run)[0]))


def column_order(rows: Sequence[State], columns: Sequence[State]) -> list[int]:
    """The place of each row's own column. Labels that only count from 0 name nothing."""
    counting = list(range(len(columns)))
    if len(rows) != len(columns) or (counting in (rows, columns) and set(rows) != set(columns)):
        return counting
    places = {str(name): place for place, name in enumerate(columns)}
    folded = {name.casefold(): place for name, place in places.items()}
    order = [places.get(str(x), folded.get(str(x).casefold(), -1)) for x in _names(rows, len(rows))]
    for place, name in zip(order, rows, strict=True):
        if place < 0 or (str(name) not in places and order.count(place) > 1):
            raise InputError(f"The matrix has a row for {reprlib.repr(name)}, but no column.")
    return order


def _from_mapping(rows: Mapping[State, Any], names: Any) -> tuple[list[State], list[list[Any]]]:
    for row in rows.values():
        if not isinstance(row, Mapping):
            raise wrong_type("A row of a mapping", "a mapping from states to chances", row)
    states = list(rows if names is None else names)
    for state in {*rows, *(end for row in rows.values() for end in row)} - set(states):
        raise InputError(f"The state {reprlib.repr(state)} has no row in the matrix.")
    return states, [[rows.get(state, {}).get(end, 0) for end in states] for state in states]


def _entries(matrix: Any) -> Graph:
    """Those that are not 0, as they were given. Rows and columns count from 1."""
    if isinstance(matrix, np.ndarray) and matrix.ndim == 2:
        matrix = np.ma.filled(matrix.astype(float), np.nan) if np.ma.is_masked(matrix) else matrix
        matrix = matrix.tolist() if matrix.dtype.kind not in "biuf" else np.asarray(matrix)
    if not (isinstance(matrix, np.ndarray) or hasattr(matrix, "tocsr")):
        matrix = _from_lists(matrix)
    count = matrix.shape[0] if matrix.shape else 0
    if matrix.shape != (count, count) or not count:
        raise InputError(
            f"The matrix must be square, with a row for each state, not {matrix.shape}."
        )
    if isinstance(matrix, np.ndarray):
        filled = matrix != 0
        firsts, values = np.append(0, np.cumsum(filled.sum(axis=1))), matrix[filled]
        ends = np.broadcast_to(np.arange(1, count + 1, dtype=np.int32), filled.shape)[filled]
    else:
        rows = matrix.tocsr()
        firsts, ends, values = rows.indptr, rows.indices.astype(np.int32) + 1, rows.data.copy()
    return Graph(np.append(0, firsts).astype(np.int32), ends, values)


def _from_lists(matrix: Any) -> Any:
    if not is_list(matrix):
        hint = " `Chain.read` reads a file." if isinstance(matrix, str) else ""
        raise InputError(f"{wrong_type('A matrix', 'a list of rows, or an array', matrix)}{hint}")
    rows = []
    for row in at_most(matrix, 100_000, "rows in a dense matrix"):
        if not is_list(row) or isinstance(row, Mapping | set):
            raise wrong_type("A row of the matrix", "a list of chances", row)
        rows.append(at_most(row, 100_000, "entries in a row"))
    for place, row in enumerate(rows):
        if len(row) != len(rows):
            raise InputError(
                f"The matrix must be square, but it has {len(rows)} rows, and row {place} "
                f"(from 0) has {len(row)} entries."
            )
    return weight_array([entry for row in rows for entry in row]).reshape(len(rows), len(rows))


def _graph(sources: Any, ends: Any, weights: Any, count: int) -> Graph:
    order = np.argsort(sources, kind="stable")
    firsts = np.append(0, np.cumsum(np.bincount(sources, minlength=count)))
    return Graph(firsts.astype(np.int32), ends[order].astype(np.int32), weights[order])


def _names(given: Any, count: int) -> list[State]:
    if given is None:
        return list(range(count))
    if isinstance(given, set | frozenset) or not isinstance(given, Iterable):
        raise wrong_type("`states`", "a list, in the order of the rows", given)
    names = at_most(given.tolist() if hasattr(given, "tolist") else given, MAX_EDGES, "states")
    if len(names) != count:
        raise InputError(f"The matrix has {count} rows, and there are {len(names)} `states`.")
    for name in names:
        if name is None or not is_hashable(name):
            raise wrong_type("A state", "hashable, and not None", name)
    if (repeat := Counter(names).most_common(1)[0])[1] > 1:
        raise InputError(f"Two states are both named {reprlib.repr(repeat[0])}.")
    return names


def _rounding(values: Any) -> float:
    """How far each entry may be from what was meant."""
    if values.dtype == object:
        return max((np.finfo(type(x)).eps.item() for x in values if is_rounded(x)), default=0)
    return float(np.finfo(values.dtype).eps) if values.dtype.kind == "f" else 0


def _stochastic(
    graph: Graph, units: Any, rounding: float, states: list[State], leak: bool
) -> Graph:
    """Check that each row adds up to its unit, or with `leak` make the rest a fall."""
    terms, filled = np.diff(graph.firsts), np.flatnonzero(np.diff(graph.firsts))
    totals = np.zeros(len(graph), graph.weights.dtype)
    totals[filled] = np.add.reduceat(graph.weights, graph.firsts[filled])
    rests = units - totals
    is_off = (
        np.minimum(np.abs(rests), units) / units > 4 * rounding * terms**0.5
        if rounding
        else rests != 0
    )
    is_off[FALLEN] = False
    for row in np.flatnonzero(is_off & (rests < 0) if leak else is_off)[:1]:
        wholes = graph.spread(units)
        chances = (np.minimum(graph.weights, 2 * wholes) / wholes).astype(float)  # Or overflow.
        is_near = np.isclose(chances[graph.firsts[row] : graph.firsts[row + 1]].sum(), 1)
        if not is_near and np.allclose(np.bincount(graph.ends, chances, len(graph))[1:], 1):
            advice = "Its columns do: transpose it, so that each row has the moves from one state."
        else:
            advice = "Correct it, or scale each row with `normalize=True`"
            advice += ", or make the rest a fall with `leak=True`." if rests[row] > 0 else "."
        exact = Fraction(totals.item(row)) / units.item(row)
        total = (
            number_text(exact)
            if is_short(exact, 2)
            else decimal_text(exact, 17 if rounding else 60)
        )
        raise InputError(
            f"Row {reprlib.repr(states[row])} of the matrix adds up to {total}, not 1. {advice}"
        )
    leaking = np.flatnonzero(is_off)
    return with_edges(graph, leaking, FALLEN, rests[leaking])

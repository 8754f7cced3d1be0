"""`Chain`: the `Questions` of a matrix, a graph or a step function. NumPy loads with the first."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, Unpack

from recursa.core.errors import InputError
from recursa.core.integers import as_integer
from recursa.core.run import Run, RunOptions
from recursa.walk.arguments import at_most, is_list, wrong_type
from recursa.walk.asking import ask
from recursa.walk.chain.lumping import Lumped
from recursa.walk.chain.model import FOREVER, MarkovChain
from recursa.walk.chain.partition import State
from recursa.walk.questions import Questions
from recursa.walk.results.grids import MOST_SIDE, matrix_html

if TYPE_CHECKING:
    from recursa.walk.listed.exploring import FunctionChain
    from recursa.walk.listed.table import Table

States = Iterable[State] | Callable[[State], object]


@dataclass(frozen=True, init=False, repr=False)
class Chain(Questions):
    """Any Markov chain in discrete time. It is immutable.

    A state is any hashable value but None, which stands for a fall. One that leads nowhere, or only
    to itself, is a goal. A float means the simplest fraction that rounds to it.

    Args:
        matrix: A row for each state, with the chances of the moves from it: lists, a NumPy or SciPy
            array, a frame of pandas, or a mapping of mappings. An entry may be text, as `"1/3"`.
        states: Their names, in the order of the rows. By default a frame's labels, or 0, 1, 2, ...
        traps: States on which landing is a fall: a list, or a function that tests a state.
        goals: Likewise, states that end the walk alive.
        normalize: Scale each row so that it adds up to 1.
        leak: Make a fall of what a row lacks of 1.

    >>> oz = Chain([[.5, .25, .25], [.5, 0, .5], [.25, .25, .5]], states=["rain", "nice", "snow"])
    >>> oz.hitting("rain", to="snow").value
    Fraction(10, 3)
    """

    def __init__(
        self,
        matrix: Any,
        states: Iterable[State] | None = None,
        *,
        traps: States = (),
        goals: States = (),
        normalize: bool = False,
        leak: bool = False,
    ) -> None:
        from recursa.walk.listed.building import from_matrix

        table = from_matrix(matrix, states, normalize, leak, Run())
        vars(self)["_chain"] = _marked(table, traps, goals)  # The class is frozen.

    @classmethod
    def from_graph(
        cls, edges: Any, *, directed: bool | None = None, traps: States = (), goals: States = ()
    ) -> Self:
        """The walk that leaves a node by one of its edges, in proportion to their weights.

        Args:
            edges: A graph of NetworkX, with or without `weight`; or pairs of states; or triples
                that end with a weight. Repeated edges add up, and a loop counts once.
            directed: Whether an edge leads one way. By default, only in a `DiGraph`.
            traps: As for `Chain`.
            goals: As for `Chain`.

        >>> Chain.from_graph([("a", "b"), ("b", "c", 3)]).stationary().cells["c"]
        Fraction(3, 8)
        """
        from recursa.walk.listed.building import from_edges

        return cls._of(_marked(from_edges(edges, directed, Run()), traps, goals))

    @classmethod
    def from_function(
        cls,
        step: Callable[[State], Mapping[State, Any] | Iterable[State]],
        start: State,
        *,
        traps: States = (),
        goals: States = (),
        max_states: int = 2_000_000,
    ) -> Self:
        """The chain of all the states that a function leads to from a start.

        They may have no end: a question about so many `moves` from a start lists only those within
        reach, and `hitting` none beyond its targets.

        Args:
            step: Takes a state. Returns a mapping from the next states to their weights, or a list
                of equally likely ones. None among them is a fall. It must not vary between calls.
            start: The first state.
            traps: As for `Chain`. `step` is not called on them.
            goals: Likewise.
            max_states: The most that a question may list.

        >>> urn = Chain.from_function(lambda i: {i + 1: 4 - i, i - 1: i}, start=0)
        >>> urn.hitting(0, to=4).value
        Fraction(64, 3)
        """
        from recursa.walk.listed.exploring import FunctionChain

        if not callable(step) or start is None:
            raise InputError("Give a function of a state, and a `start` that is not None.")
        chain = FunctionChain(step, [start], as_integer(max_states, "`max_states`", minimum=1))
        chain.read(start, "the start")
        return cls._of(_open(chain, traps, goals).settled(Run()))

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        graph: bool = False,
        directed: bool = False,
        traps: States = (),
        goals: States = (),
        normalize: bool = False,
        leak: bool = False,
        **options: Unpack[RunOptions],
    ) -> Self:
        """The chain in a CSV file or another text table: a matrix, with or without names, or edges.

        Args:
            path: The file, or `-` for standard input.
            graph: Whether each row is an edge: two states, and perhaps a weight.
            directed: Whether those edges lead one way.
            traps: As for `Chain`.
            goals: As for `Chain`.
            normalize: As for `Chain`.
            leak: As for `Chain`.
            **options: The run options of long calls, such as `time_limit`.

        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "weather.csv")
        ...     _ = path.write_text("dry;wet\\n90%;10%\\n1/2;0,5")
        ...     Chain.read(path).stationary().cells["wet"]
        Fraction(1, 6)
        """
        from recursa.formats.inputs import open_input
        from recursa.walk.listed import building, files

        if not isinstance(path, str | os.PathLike):
            raise wrong_type("The path of a chain", "text or a path", path)
        if normalize or leak if graph else directed:
            raise InputError(
                "`directed` is for a `graph`, and `normalize` and `leak` for a matrix."
            )
        run = Run(**options)
        with open_input(path, run) as file:
            if graph:
                table = building.from_edges(files.read_edges(file), directed, run)
            else:
                table = building.from_matrix(*files.read_matrix(file), normalize, leak, run)
        return cls._of(_marked(table, traps, goals))

    @classmethod
    def product(cls, *chains: Questions, traps: States = (), goals: States = ()) -> Self:
        """Chains that move at once, each on its own. A state is a tuple, and a fall ends them all.

        Args:
            *chains: Each a `Chain` or a finite `Walk`.
            traps: As for `Chain`.
            goals: As for `Chain`.

        >>> ring = Chain.from_graph([(0, 1), (1, 2), (2, 0)])
        >>> Chain.product(ring, ring).hitting((0, 1), to=lambda pair: pair[0] == pair[1]).value
        Fraction(4, 1)
        """
        from recursa.walk.listed.exploring import MAX_STATES, FunctionChain, Together

        if not chains or not all(isinstance(chain, Questions) for chain in chains):
            raise wrong_type("The factors of a product", "chains or walks", chains)
        step = Together([chain._chain for chain in chains])
        chain = FunctionChain(step, step.roots(), MAX_STATES)
        if all(each.size for each in step.chains):
            return cls._of(_marked(chain.listed(None, FOREVER, Run()).table, traps, goals))
        return cls._of(_open(chain, traps, goals))

    @property
    def states(self) -> tuple[State, ...]:
        """Every state, the traps too, in the order of the rows of `to_numpy`."""
        return tuple(self._whole("`states`"))

    @property
    def traps(self) -> frozenset[State]:
        """The states on which landing is a fall."""
        return self._whole("`traps`").traps

    @property
    def goals(self) -> frozenset[State]:
        """The states that end the walk alive."""
        return self._whole("`goals`").goals

    def to_scipy(self) -> Any:
        """The transition matrix, as a `csr_array` of doubles. What a row lacks of 1 is a fall.

        So the row and the column of a trap are 0.

        >>> Chain([["1/3", "2/3"], [0, 1]]).to_scipy().nnz
        3
        """
        chain = self._whole("`to_scipy`")
        lumped = Lumped(chain, [], None, run := Run())
        lumped.matrix_cost.afford(run, "The matrix")
        blocks = [lumped.matrix.blocks[state] for state in chain]
        return lumped.matrix.chances()[:, 1:][blocks] @ _selector(blocks, len(lumped.matrix.sizes))

    def to_numpy(self) -> Any:
        """`to_scipy` as a dense array.

        >>> Chain.from_graph([("a", "b"), ("a", "c", 3)], directed=True).to_numpy()[0]
        array([0.  , 0.25, 0.75])
        """
        matrix = self.to_scipy()
        Run().afford("A dense matrix", memory=8 * matrix.shape[0] ** 2, hint="Or use `to_scipy`.")
        return matrix.toarray()

    def to_networkx(self) -> Any:
        """A `DiGraph` of NetworkX, which must be installed. Each `weight` is a chance, as a float.

        >>> sorted(Chain([[0, 1], [.5, .5]]).to_networkx().edges(data="weight"))
        [(0, 1, 1.0), (1, 0, 0.5), (1, 1, 0.5)]
        """
        import networkx

        graph = networkx.from_scipy_sparse_array(self.to_scipy(), create_using=networkx.DiGraph)
        return networkx.relabel_nodes(graph, dict(enumerate(self.states)))

    def __str__(self) -> str:
        if (size := self._chain.size) is None:
            return "many states, or no end of them"
        counts = {"state": size, "trap": len(self.traps), "goal": len(self.goals)}
        return ", ".join(f"{n:,} {name}{'s' * (n > 1)}" for name, n in counts.items() if n)

    def __repr__(self) -> str:
        return f"<Chain: {self}>"

    def _repr_html_(self) -> str | None:
        chain = self._chain
        if not 0 < (chain.size or 0) <= MOST_SIDE:
            return None
        rows = [{} if state in chain.traps else chain.chances(state) for state in chain]
        entries = [[row.get(end, 0) for end in chain] for row in rows]
        return matrix_html(entries, list(map(chain.text, chain)), None, f"Chain: {self}")

    def _whole(self, what: str) -> MarkovChain:
        return ask(self._chain, None, what, {}).chain

    @classmethod
    def _of(cls, chain: MarkovChain) -> Self:
        made = object.__new__(cls)
        vars(made)["_chain"] = chain
        return made


def _marked(table: "Table", traps: States, goals: States) -> MarkovChain:
    from recursa.walk.listed.table import TableChain

    chain = TableChain(table)
    chain = replace(
        chain, traps=_listed(chain, traps, "traps"), goals=_listed(chain, goals, "goals")
    )
    _check_apart(chain)
    return replace(chain, goals=chain.goals | (table.absorbing() - chain.traps))


def _open(chain: "FunctionChain", traps: States, goals: States) -> "FunctionChain":
    from recursa.walk.listed.exploring import passing

    fatal, kept = (
        passing(given) if callable(given) else _listed(chain, given, name)
        for name, given in (("traps", traps), ("goals", goals))
    )
    _check_apart(chain := replace(chain, traps=fatal, goals=kept))
    return chain


def _listed(chain: MarkovChain, given: Any, name: str) -> frozenset[State]:
    if callable(given):
        return frozenset(filter(given, chain))
    states = at_most(given, 10**7, name) if is_list(given) else [given]
    return frozenset(chain.read(state, f"the {name[:-1]}") for state in states)


def _check_apart(chain: MarkovChain) -> None:
    for state in chain.traps & chain.goals:
        raise InputError(f"The state {chain.text(state)} can be only one of a trap and a goal.")


def _selector(blocks: list[int], count: int) -> Any:
    """The matrix that takes a column for each block but the fall to a column for each state."""
    from scipy.sparse import eye_array

    return eye_array(count, format="csr")[1:][:, blocks]

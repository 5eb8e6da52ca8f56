"""Propagation of probability through a graph with one choice per state."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from statplay.lab.linear_solver import LuSolver
from statplay.lab.loops.components import Components, make_int_vector, make_zero_vector
from statplay.lab.loops.graph import StateGraph

# Sweeps stop when at most this fraction of a component's inflow remains in it.
TOLERANCE: Final = 1e-15
# A component that needs more edge visits than this is solved as a linear system.
MAX_SWEEP_WORK: Final = 40_000_000
MIN_SWEEPS: Final = 200
# The length distribution stops when less than this probability remains.
MIN_TAIL_MASS: Final = 1e-9
# It skips a state whose probability in a round is below this.
MIN_STATE_MASS: Final = 1e-18


class ComponentGraph:
    """The edges within one component, with its states reindexed from 0."""

    def __init__(self, graph: StateGraph, components: Components, first: i64, end: i64) -> None:
        self.has_exit = False
        self.first_edge = vec[i64]([0])
        self.target = vec[i64]()
        self.probability = vec[float]()
        self.rounds = vec[float]()
        self.solver: LuSolver | None = None
        for index in range(first, end):
            state = components.states[index]
            for edge in range(graph.get_first_edge(state), graph.get_first_edge(state + 1)):
                successor = components.index_of[int(graph.target[edge])]
                if successor < first:
                    self.has_exit = True
                else:
                    self.target = append(self.target, successor - first)
                    self.probability = append(self.probability, graph.probability[edge])
                    self.rounds = append(self.rounds, float(graph.rounds[edge]))
            self.first_edge = append(self.first_edge, len(self.target))

    def compute_visits(self, inflow: vec[float]) -> vec[float]:
        """Return the expected visits to each state, given its `inflow` from other components."""
        if not len(self.target):
            return inflow
        if self.solver is None:
            max_sweeps = MAX_SWEEP_WORK // len(self.target)
            visits = make_zero_vector(len(inflow))
            if max_sweeps >= MIN_SWEEPS and self._run_sweeps(inflow[:], visits, max_sweeps):
                return visits
            self.solver = LuSolver(self.first_edge, self.target, self.probability)
        return self.solver.compute_visits(inflow)

    def _run_sweeps(self, residual: vec[float], visits: vec[float], max_sweeps: i64) -> bool:
        first_edge, target, probability = self.first_edge, self.target, self.probability
        initial_mass = 0.0
        for sweep in range(max_sweeps):
            moved_mass = 0.0
            for state in range(len(visits) - 1, -1, -1):
                mass = residual[state]
                residual[state] = 0.0
                visits[state] += mass
                moved_mass += mass
                for edge in range(first_edge[state], first_edge[state + 1]):
                    residual[target[edge]] += mass * probability[edge]
            initial_mass = initial_mass or moved_mass
            if moved_mass <= initial_mass * TOLERANCE:
                return True
            if sweep == MIN_SWEEPS and (moved_mass / initial_mass) ** float(max_sweeps // sweep) > TOLERANCE:
                break  # At this rate, `max_sweeps` would not converge.
        return False


class ProbabilityFlow:
    """Propagates one start through the components, in topological order.

    `mass` is the probability of each of `absorbing_states`: a finished fight, or the entry to an
    endless one. `time` is that probability times the mean number of elapsed rounds.
    """

    def __init__(self, graph: StateGraph, components: Components, start: i64) -> None:
        self.graph = graph
        self.components = components
        self.start = start
        self.mass = make_zero_vector(len(graph.keys))
        self.time = make_zero_vector(len(graph.keys))
        self.absorbing_states: list[int] = []
        self.endless = make_int_vector(len(graph.keys), 0)
        for edge in range(graph.first_edge[start], graph.first_edge[start + 1]):
            self._propagate_edge(edge, 1.0, 0.0)
        for component in range(components.get_count() - 2, -1, -1):
            self._propagate_component(components.first[component], components.first[component + 1])

    def _propagate_edge(self, edge: i64, mass: float, time: float) -> None:
        graph = self.graph
        successor, probability = int(graph.target[edge]), graph.probability[edge]
        self.mass[successor] += mass * probability
        self.time[successor] += (time + mass * float(graph.rounds[edge])) * probability

    def _propagate_component(self, first: i64, end: i64) -> None:
        graph, states = self.graph, self.components.states
        mass, time = make_zero_vector(end - first), make_zero_vector(end - first)
        inflow = 0.0
        for index in range(first, end):
            mass[index - first] = self.mass[states[index]]
            time[index - first] = self.time[states[index]]
            inflow += mass[index - first]
        if not inflow:
            return
        subgraph = ComponentGraph(graph, self.components, first, end)
        if not subgraph.has_exit:
            for index in range(first, end):
                self.endless[states[index]] = len(subgraph.target)
                self.absorbing_states.append(states[index])
            return
        mass = subgraph.compute_visits(mass)
        for source in range(end - first):
            for edge in range(subgraph.first_edge[source], subgraph.first_edge[source + 1]):
                edge_mass = mass[source] * subgraph.probability[edge]
                time[subgraph.target[edge]] += edge_mass * subgraph.rounds[edge]
        time = subgraph.compute_visits(time)
        for index in range(first, end):
            state = states[index]
            for edge in range(graph.get_first_edge(state), graph.get_first_edge(state + 1)):
                self._propagate_edge(edge, mass[index - first], time[index - first])

    def compute_lengths(self, end_probability: float, max_rounds: i64) -> list[float]:
        """Return the probability of ending after 0, 1, 2... rounds, up to `end_probability`."""
        if not max_rounds:
            return []
        propagator = RoundPropagator(self.graph, self.endless)
        first_edge = self.graph.first_edge
        propagator.propagate_edges(first_edge[self.start], first_edge[self.start + 1], 1.0)
        lengths: list[float] = []
        while end_probability > MIN_TAIL_MASS and len(lengths) < max_rounds:
            lengths.append(propagator.propagate_round())
            end_probability -= lengths[-1]
        return lengths


class Frontier:
    """Each state's probability in one round, and a queue of the states where it is nonzero."""

    def __init__(self, size: i64) -> None:
        self.mass: Final = make_zero_vector(size)
        self.queue = vec[i64]()


class RoundPropagator:
    """Moves probability through the graph a round at a time."""

    def __init__(self, graph: StateGraph, endless: vec[i64]) -> None:
        self.graph = graph
        self.endless = endless
        max_rounds = 0
        for round_count in graph.rounds:
            max_rounds = max(max_rounds, int(round_count))
        # The current round's frontier, then those of the rounds that one step can reach.
        size = len(graph.keys)
        self.frontiers: Final = vec[Frontier]([Frontier(size) for _ in range(max_rounds + 1)])

    def propagate_edges(self, first: i64, end: i64, mass: float) -> None:
        target, probability, rounds = self.graph.target, self.graph.probability, self.graph.rounds
        for edge in range(first, end):
            frontier, state = self.frontiers[i64(rounds[edge])], i64(target[edge])
            before = frontier.mass[state]
            frontier.mass[state] = before + mass * probability[edge]
            if not before:
                frontier.queue = append(frontier.queue, state)

    def propagate_round(self) -> float:
        """Advance one round, and return the probability that the fight ends in it."""
        graph, frontier = self.graph, self.frontiers[0]
        end_mass = 0.0
        head: i64 = 0
        while head < len(frontier.queue):
            state = frontier.queue[head]
            head += 1
            mass = frontier.mass[state]
            frontier.mass[state] = 0.0
            first, end = graph.get_first_edge(state), graph.get_first_edge(state + 1)
            if first == end:
                end_mass += mass
            elif mass > MIN_STATE_MASS and not self.endless[state]:
                self.propagate_edges(first, end, mass)
        frontier.queue = vec[i64]()
        for offset in range(1, len(self.frontiers)):
            self.frontiers[offset - 1] = self.frontiers[offset]
        self.frontiers[len(self.frontiers) - 1] = frontier
        return end_mass

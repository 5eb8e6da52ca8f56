"""Two icepool methods for the probability that the first fighter wins, to within 1e-9."""

import icepool


def solve_by_turns(get_loss_die, first_hp, second_hp, rounds):
    """`get_loss_die(attacker, hp)` returns a die of the HP that each fighter loses in one attack.

    Stepping by turn instead of round, with a finite `repeat` instead of "inf", is faster.
    """

    def play_turn(first, second, attacker):
        if first == 0 or second == 0:
            return first, second, attacker

        def apply_losses(first_loses, second_loses):
            return max(first - first_loses, 0), max(second - second_loses, 0), 1 - attacker

        return get_loss_die(attacker, (first, second)).map(apply_losses, star=True)

    final_states = icepool.Die([(first_hp, second_hp, 0)]).map(play_turn, star=True, repeat=2 * rounds)
    return float(final_states.marginals[1].probability(0))


def to_loss_die(attacker, damage):
    """Convert a die of `damage` to a die of the HP that each fighter loses."""
    return damage.map(lambda lost: (lost, 0) if attacker else (0, lost))


def solve_by_time_to_sum(first_damage, second_damage, first_hp, second_hp, rounds):
    first = first_damage.time_to_sum(second_hp, rounds)
    second = second_damage.time_to_sum(first_hp, rounds)
    return float((first <= second).probability(True))

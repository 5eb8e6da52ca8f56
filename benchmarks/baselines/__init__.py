"""One duel per dice system, implemented without statplay.

Every module defines the same names. `FIGHT` is the duel as fight file data. `play_plain_fight` and
`play_tuned_fight` play it once, and return whether the first fighter won. `solve_by_map` computes
that probability with icepool, from the duel's states. `solve_by_time_to_sum` does so for
`INDEPENDENT_FIGHT`, in which neither fighter's state affects the other's attacks."""

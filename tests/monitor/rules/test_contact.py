import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paddlemine.monitor.rules.timing import Latch
from tests.monitor.rules.sights import changes, play, rule, sight

BELT = ("belt", 100, 0, 160, 200)
FAR, NEAR, ON = (sight(BELT, ("miner", x, 80, x + 30, 160)) for x in (240, 170, 150))
BRIDGE = [[0.2, 0.3], [0.8, 0.3], [0.8, 0.85], [0.2, 0.85]]


@pytest.mark.parametrize(
    ("shapes", "keys", "level"),
    [
        ([], {}, "clear"),
        ([("miner", 240, 80, 270, 160)], {}, "clear"),
        ([("miner", 170, 80, 200, 160)], {}, "warning"),
        ([("miner", 170, 80, 200, 160)], {"near": 0}, "clear"),
        ([("miner", 160, 80, 190, 160)], {}, "alarm"),
        ([("miner", 120, 80, 140, 160)], {}, "alarm"),
        ([("miner", 120, 80, 123, 83)], {}, "clear"),
        ([("miner", 180, 80, 200, 160), ("miner", 155, 110, 159, 114)], {}, "alarm"),  # his hand, but not his arm
        ([("person", 180, 80, 200, 160), ("miner", 155, 110, 159, 114)], {"subject": ["miner", "person"]}, "alarm"),
        ([("miner", 240, 80, 270, 160), ("miner", 155, 110, 159, 114)], {}, "clear"),  # out of his reach
        ([("miner", 180, 80, 200, 160), ("miner", 157, 110, 159, 112)], {"near": 0}, "clear"),  # too small for a hand
        ([("person", 120, 80, 123, 83)], {"subject": "person"}, "alarm"),
        ([("person", 150, 80, 190, 160)], {"subject": ["miner", "person"]}, "alarm"),
        ([("miner", 120, 80, 140, 160)], {"exempt": [BRIDGE]}, "clear"),
        ([("miner", 120, 80, 140, 190)], {"exempt": [BRIDGE]}, "alarm"),
        ([("miner", 120, 80, 140, 160), ("miner", 120, 5, 140, 40)], {"exempt": [BRIDGE]}, "alarm"),
        ([("miner", 240, 80, 270, 160)], {"zone": [[0.85, 0], [1, 0], [1, 1], [0.85, 1]]}, "alarm"),
    ],
)
def test_levels(shapes, keys, level):
    assert play(rule("contact", **keys), (1, sight(BELT, *shapes)))[-1].level == level


@pytest.mark.parametrize("rate", [5, 10, 20])
def test_hold_and_release_are_seconds(rate):
    states = play(rule("contact", hold=0.4), (1, FAR), (1, NEAR), (1, ON), (1, NEAR), (3, FAR), rate=rate)
    assert changes(states, rate=rate) == [(0, "clear"), (1.4, "warning"), (2.4, "alarm"), (5, "warning"), (6, "clear")]


def test_a_warning_is_not_described_as_touching():
    states = play(rule("contact"), (0.2, NEAR), (1, ON))
    assert changes(states, "detail") == [(0, ""), (0.4, "near"), (0.6, "touching")]


def test_someone_inside_at_the_start_is_never_clear():
    assert changes(play(rule("contact"), (2, ON))) == [(0, "unknown"), (0.4, "alarm")]


def test_a_blip_raises_nothing_but_a_miner_found_in_every_other_frame_does():
    assert changes(play(rule("contact"), *[(1, FAR), (0.2, ON)] * 10)) == [(0, "clear")]
    assert [level for _, level in changes(play(rule("contact"), *[(0.2, FAR), (0.2, ON)] * 10))] == ["clear", "alarm"]


@pytest.mark.parametrize("rate", [1, 2, 3])
def test_every_other_frame_is_enough_on_a_slow_machine_too(rate):
    assert play(rule("contact"), *[(1 / rate, FAR), (1 / rate, ON)] * 4, rate=rate)[-1].level == "alarm"
    assert changes(play(rule("contact"), *[(5, FAR), (1 / rate, ON)] * 4, rate=rate)) == [(0, "clear")]


@pytest.mark.parametrize("lost", [(60, 70, 220, 170), (120, 80, 150, 160)], ids=["in dust", "by the model"])
def test_an_alarm_lasts_until_the_belt_shows_where_he_was(lost):
    touching, unseen = sight(BELT, ("miner", 120, 80, 150, 160)), sight(BELT, ("background", *lost))
    states = play(rule("contact"), (20, FAR), (1, touching), (9, unseen), (3, FAR))
    assert changes(states) == [(0, "clear"), (20.4, "alarm"), (32, "clear")]


def test_a_stretch_that_the_model_has_lost_is_still_guarded():
    half = ("belt", 100, 0, 160, 100)
    states = play(rule("contact"), (30, FAR), (10, sight(half)), (1, sight(half, ("miner", 110, 140, 140, 190))))
    assert states[-1].level == "alarm"


def test_a_zone_that_fades_over_an_hour_is_missing_too():
    fading = [(400, sight(("belt", 100, 0, 160, length))) for length in range(200, 20, -20)]
    contact = rule("contact")
    play(contact, *fading, rate=1)
    assert contact.read(3600, fading[-1][1]).missing


def test_the_zone_stays_where_a_miner_hides_it():
    """The model loses the belt's end, and a rim around him."""
    hiding = sight(BELT, ("background", 90, 97, 170, 200), ("miner", 93, 100, 167, 200))
    assert changes(play(rule("contact"), (2, FAR), (60, hiding))) == [(0, "clear"), (2.4, "alarm")]


def test_the_zone_runs_on_behind_someone_who_was_there_from_the_start():
    hiding = sight(BELT, ("background", 90, 77, 170, 163), ("miner", 93, 80, 167, 160))
    assert play(rule("contact"), (30, hiding))[-1].level == "alarm"


@pytest.mark.parametrize("left", [sight(), sight(("belt", 100, 0, 160, 40))])
def test_a_zone_out_of_view_is_missing_and_releases_nothing(left):
    contact = rule("contact")
    assert play(contact, (2, FAR), (1, ON), (20, left))[-1].level == "alarm"
    assert contact.read(23, left).missing


def test_an_alarm_is_kept_while_blind_and_clear_is_not():
    states = play(rule("contact"), (1, FAR), (1, None), (1, ON), (1.8, FAR), (9.2, None), (3, FAR))
    assert changes(states) == [(0, "clear"), (1, "unknown"), (2.4, "alarm"), (16, "clear")]
    assert changes(states, "blind") == [(0, False), (1, True), (2, False), (4.8, True), (14, False)]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["clear", "warning", "alarm"]), st.booleans()), max_size=60))
def test_an_alarm_ends_only_after_it_was_seen_to_be_over_for_the_release_time(frames):
    latch, before = Latch(0.3, 1), None
    for index, (seen, trusted) in enumerate(frames):
        level = latch(index / 5, seen, trusted)
        if before == "alarm" and level != "alarm":
            assert all(trusted and seen != "alarm" for seen, trusted in frames[index - 5 : index + 1])
        before = level


@pytest.mark.parametrize(
    ("keys", "message"), [({"subject": "minor"}, "no segmenter or detector.*minor.*miner"), ({"zone": "miner"}, "both")]
)
def test_class_names_are_checked(keys, message):
    with pytest.raises(ValueError, match=message):
        rule("contact", **keys)

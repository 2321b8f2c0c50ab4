import pytest

from dms_core.measurements import Sighting
from dms_core.settings import DriverSettings
from dms_core.stamps import to_ns
from dms_perception.driver_choice import DriverChooser, Place


def at(right_m, distance_m=0.7):
    return Place(0.5 + right_m / distance_m / 2, 0.5, right_m, 0.0, distance_m)


class Cabin:
    def __init__(self, **settings):
        self.chooser, self.frame, self.driver = DriverChooser(DriverSettings(**settings)), 0, None

    def show(self, seconds, *faces):
        """Every answer given in that time: the driver's place, or the reason for none."""
        answers = set()
        for _ in range(round(10 * seconds)):
            self.frame += 1
            followed = self.driver if self.driver in faces else None
            others = [face for face in faces if face != followed]
            choice = self.chooser.choose(to_ns(self.frame / 10), followed, others)
            self.driver = choice.driver
            assert self.driver or choice.why_not
            answers.add(self.driver or choice.sighting)
        return answers


@pytest.mark.parametrize(("side", "sign"), [("left", 1), ("right", -1)])
def test_the_front_passenger_is_never_the_driver(side, sign):
    cabin, driver, passenger = Cabin(side=side), at(0.35 * sign), at(-0.35 * sign)
    assert cabin.show(30, passenger) == {Sighting.OTHERS_ONLY}
    assert cabin.show(5, passenger, driver) == {driver}
    assert cabin.show(300, passenger) == {Sighting.OTHERS_ONLY}
    assert cabin.show(1, passenger, driver) == {driver}
    assert cabin.chooser.driver_id == 1


def test_a_rear_passenger_is_never_the_driver():
    cabin, driver, behind = Cabin(), at(0), at(0.15, 1.2)
    assert cabin.show(5, at(0, 1.6)) == {Sighting.OTHERS_ONLY}
    assert cabin.show(5, behind, driver) == {driver}
    assert cabin.show(300, behind) == {Sighting.OTHERS_ONLY}


def test_a_wrong_first_pick_gives_way_when_the_driver_appears():
    cabin, first, driver = Cabin(), at(-0.1), at(0.55)
    cabin.show(3, first)
    assert cabin.show(3, first, driver) == {driver}
    assert cabin.chooser.driver_id == 2
    assert cabin.show(300, first) == {Sighting.OTHERS_ONLY}


def test_two_faces_close_together_are_ambiguous_until_the_inner_one_leaves():
    cabin, inner, outer = Cabin(), at(-0.1), at(0.15)
    assert cabin.show(5, inner, outer) == {Sighting.AMBIGUOUS}
    assert cabin.show(20, inner) == {Sighting.AMBIGUOUS}
    assert cabin.show(1, outer) == {outer}


def test_a_passenger_who_leans_in_takes_nothing_from_the_driver():
    cabin, driver, leaning = Cabin(), at(0.1), at(-0.12)
    cabin.show(5, driver)
    assert cabin.show(5, driver, leaning) == {driver}
    assert cabin.show(60, leaning) == {Sighting.OTHERS_ONLY}


def test_someone_at_the_window_does_not_replace_an_established_driver():
    cabin, driver = Cabin(), at(0)
    cabin.show(90, driver)
    assert cabin.show(2, driver, at(0.5)) == {Sighting.AMBIGUOUS}
    assert cabin.show(40, driver) == {Sighting.AMBIGUOUS, driver}
    assert cabin.chooser.driver_id == 1


def test_the_seat_region_overrules_the_side():
    inner, outer = at(-0.35), at(0.35)
    assert Cabin(seat_region=[0, 0, 0.5, 1]).show(2, inner, outer) == {inner}
    assert Cabin(seat_region=[0, 0, 0.5, 1]).show(2, outer) == {Sighting.OTHERS_ONLY}
    assert Cabin(seat_region=[0, 0, 1, 1]).show(2, inner, outer) == {Sighting.AMBIGUOUS}


def test_a_driver_is_followed_out_of_the_seat_but_not_for_ever():
    cabin, leaning = Cabin(), at(-0.3)
    cabin.show(5, at(0))
    cabin.driver = leaning
    assert cabin.show(5, leaning) == {leaning}
    assert cabin.show(5, leaning) == {leaning, Sighting.OTHERS_ONLY}

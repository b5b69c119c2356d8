from tests.faults.run import FAULTS, outlast_the_trainer, storm
from tests.faults.world import World


def test_nothing_is_lost_doubled_or_crossed_through_every_kind_of_fault(tmp_path):
    with World(tmp_path, seed=2) as world:
        assert storm(world, seed=2, rounds=2) == dict.fromkeys(FAULTS, 2)
        outlast_the_trainer(world, with_trainer=5, records=250)
        assert world.audit() > 125

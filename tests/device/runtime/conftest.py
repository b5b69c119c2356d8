import pytest

from tests.support.scripted import ScriptedRig


@pytest.fixture
def rig(tmp_path):
    rig = ScriptedRig(tmp_path / "device")
    yield rig
    rig.close()

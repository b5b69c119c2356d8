"""Runs Home Assistant's core and its MQTT integration, under Home Assistant's own Python.

Arguments: a folder, and the integration's settings as a JSON file. It serves no page. It checks
each config against the discovery schema, and keeps states.json in the folder up to date.
"""

import asyncio
import json
import logging
import sys
from pathlib import Path

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.components import mqtt
from homeassistant.components.mqtt.schemas import DEVICE_DISCOVERY_SCHEMA
from homeassistant.helpers import entity_registry
from homeassistant.setup import async_setup_component


async def main(folder: Path, settings: dict) -> None:
    (folder / "configuration.yaml").touch()
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.config.components.update({"http", "file_upload"})  # so that no port is opened
    assert await async_setup_component(hass, "homeassistant", {})
    entry = config_entries.ConfigEntry(
        domain="mqtt",
        data=settings,
        options={},
        title="MQTT",
        source="user",
        unique_id=None,
        version=mqtt.CONFIG_ENTRY_VERSION,
        minor_version=mqtt.CONFIG_ENTRY_MINOR_VERSION,
        discovery_keys={},
        subentries_data=None,
    )
    await hass.config_entries.async_add(entry)
    valid = set()

    @core.callback
    def check(message) -> None:
        DEVICE_DISCOVERY_SCHEMA(json.loads(message.payload))
        valid.add(message.topic)

    await mqtt.async_subscribe(hass, "homeassistant/device/+/config", check)
    await hass.async_start()
    while True:
        report = {
            "valid": sorted(valid),
            "registered": list(entity_registry.async_get(hass).entities),
            "states": {state.name: state.state for state in hass.states.async_all()},
        }
        (folder / "states.new").write_text(json.dumps(report))
        (folder / "states.new").replace(folder / "states.json")
        await asyncio.sleep(0.1)


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s %(message)s")
    asyncio.run(main(Path(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text())))

"""The instance that the command line makes for itself."""

import asyncio
from pathlib import Path
import threading
import time

from custom_components.automationscheck.load.folder.storage import StorageFolder, scratch_hass
from custom_components.automationscheck.load.folder.yaml_files import YamlReader

from .folder import apart


def test_work_that_is_under_way_leaves_no_folder_behind(tmp_path):
    begun = threading.Event()

    def write_late(folder):
        begun.set()
        time.sleep(0.2)
        Path(folder, "blueprints").mkdir(parents=True)

    async def set_up(hass):
        await hass.async_add_executor_job(write_late, hass.config.config_dir)

    async def use():
        async with scratch_hass(StorageFolder(tmp_path, YamlReader())) as hass:
            hass.async_create_task(set_up(hass))
            await asyncio.to_thread(begun.wait)
        return Path(hass.config.config_dir)

    assert not apart(lambda: asyncio.run(use())).exists()

"""An AI Task entity that says what it is told to."""

from homeassistant.components import ai_task
from homeassistant.setup import async_setup_component

ENTITY_ID = "ai_task.scripted"


class Scripted(ai_task.AITaskEntity):
    _attr_name = "Scripted"
    _attr_supported_features = ai_task.AITaskEntityFeature.GENERATE_DATA

    def __init__(self):
        self.answers = []
        self.prompts = []
        self.structure = None

    async def answer(self, prompt):
        if isinstance(answer := self.answers.pop(0), Exception):
            raise answer
        return answer

    async def _async_generate_data(self, task, chat_log):
        self.prompts.append(task.instructions)
        self.structure = task.structure
        return ai_task.GenDataTaskResult(chat_log.conversation_id, await self.answer(task.instructions))


async def add(hass, entity):
    assert await async_setup_component(hass, "ai_task", {})
    await hass.data[ai_task.DATA_COMPONENT].async_add_entities([entity])
    return entity

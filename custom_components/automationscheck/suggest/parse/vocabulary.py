"""The English vocabulary of the candidates and the built-in matcher. Any form of a word will do."""

# Applied in order to the lower-case phrase.
REWRITES = (
    (r"'s\b|\bo'clock\b", ""),
    (r"^(please )?switch\b|\bswitch(es|ed)?(?= (on|off)\b)", "turn"),
    (r"\b(shut|power)(s|ed)? (off|down)\b", "turn off"),
    (r"\b(power(s|ed)?|comes?) on\b", "turn on"),
    (r"\b(goes|go|went) off\b", "goesoff"),
    (r"(?<!turn )(?<!put )(?<!turns )\bon (?=the |my )", "in "),
    (r"\b(the )?sun (sets|goes down)\b", "sunset"),
    (r"\b(the )?sun (rises|comes up)\b", "sunrise"),
    (r"\b(warmer|hotter) than\b", "temperature above"),
    (r"\b(colder|cooler) than\b", "temperature below"),
    (r"\b(more|higher|greater) than\b", "above"),
    (r"\b(less|lower|fewer) than\b", "below"),
    (r"\bno[ -]one\b", "nobody"),
    (r"\b(we( have|'ve| are|'re)? all|all of us)\b", "everyone"),
    (r"\bi'm\b", "i am"),
    (r"\bwork(ing)? ?day", "workday"),
    (r"\bno (motion|movement|presence|leak)\b(.*?)( detected\b|$)", r"\1 clear \2"),
    (r"\b(is not|isn't) (closed|shut)\b|\b(is|been) (left|still) open\b", "is open"),
    (r"\b(is not|isn't) open\b", "is closed"),
    (r"\b(is|been) (left|still) (?=(on|unlocked)\b)", "is "),
    (r"\b(between sunset and|after sunset and before) sunrise\b", "night"),
    (r"\bafter (?=\S+( \S+)? and before )(.+?) and before\b", r"between \2 and"),
    # Without "to" it is a step, which no candidate takes, so "by" is left unexplained.
    (r"\b(dim|brighten)\b(?!.*\b(to|at)\b)", r"\1 by"),
    (r"\b(is not|isn't|am not|not) (at )?home\b", "leave"),
    (r"\bair condition(er|ing)\b|\ba/c\b", "aircon"),
    (r"\bhalf an hour\b", "30 minutes"),
    (r"\ban? (hour|minute)\b", r"1 \1"),
    (r"\bevery (hour|minute)\b", r"every 1 \1"),
    (r"\bhalf ?way\b", "50%"),
    (r"\b(to|at) full brightness\b", "to 100%"),
    (r"\b(every ?day|each day|daily)\b", ""),
    (r"\bevery (morning|evening|night) at ([\d:]+)\b(?![\d:]| ?[ap]\.?m)", r"at \2 in the \1"),
    (r"\bevery (morning|evening|night)(?= at\b)", ""),
    (r"\b(on|every) (?=(a |the )?(week|[a-z]+day))", ""),
    (r"^(i|we|you) (?=(double|press|push|open|close|shut|lock|unlock|turn|switch|start|pause)\b)", ""),
    (r"\b(leaves?|left) to\b", r"\1 for"),
    (r"\bonce$", "onetime"),
    (r"\bfor (the )?night\b", "night"),
    (r"\blet (\w+) know\b", r"notify \1"),
    (r"\b(noon|midday)\b", "12:00 pm"),
    # Every time of day is both before and after it.
    (r"(?<!before )(?<!after )(?<!past )\bmidnight\b", "00:00"),
)
# Applied next, once numbers are digits.
NUMBER_REWRITES = (
    (r"\bminus (?=\d)", "-"),
    (r"(?<![\d,.])([1-9]\d?\d?),(\d\d\d)(?![\d,])", r"\1\2"),
    (r"\bhalf past (\d\d?)\b(?= ?[ap]\.?m| in the| at night)", r"\1:30"),
    (r"\b(a )?quarter past (\d\d?)\b(?= ?[ap]\.?m| in the| at night)", r"\2:15"),
    (r"\b(\d\d?)[. ]([0-5]\d)(?= ?[ap]\.?m\b)", r"\1:\2"),
)
NUMBERS = {
    "zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8,
    "nine": 9, "ten": 10, "eleven": 11, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30,
    "forty": 40, "fifty": 50, "sixty": 60,
}  # fmt: skip
UNITS = {
    "%": "%", "percent": "%", "°": "°", "degree": "°", "degrees": "°", "°c": "°c", "c": "°c", "celsius": "°c",
    "°f": "°f", "f": "°f", "fahrenheit": "°f", "w": "w", "watt": "w", "watts": "w", "kw": "kw", "kwh": "kwh",
    "lux": "lx", "lx": "lx", "ppm": "ppm", "v": "v", "volts": "v", "km/h": "km/h", "kph": "km/h",
    "mph": "mph", "m/s": "m/s", "hpa": "hpa", "mm": "mm", "db": "db",
}  # fmt: skip

# The first of each line stands for the rest.
SYNONYMS = (
    "light lamp",
    "tv television telly",
    "blind shade",
    "curtain drape",
    "fridge refrigerator",
    "outside outdoor outdoors",
    "hall hallway",
    "motion movement",
    "someone somebody anyone anybody",
    "everyone everybody",
    "on activate enable",
    "off deactivate disable",
    "close shut",
    "above over exceed",
    "below under",
    "finish end done expire",
    "press push",
    "ring rang",
    "leave left depart",
    "notify notification alert tell message warn remind",
    "sunset dusk sundown",
    "sunrise dawn",
    "temperature temp",
    "color colour",
    "start begin",
    "run execute",
    "all every",
    "leak flood",
    "dark darkness",
)
# Words that may go unexplained. Every other word must be accounted for by a match.
FILLER = """
    a an the is are am was be been has have it its there my our please to of in at into with me us
    when whenever if while once then get go goes become turn put set make change start sensor detector
    level value state status now again someone stay remain
"""

# What people call an entity of this device class or, failing that, domain.
KINDS = {
    "alarm_control_panel": "alarm security system",
    "binary_sensor": "",
    "carbon_dioxide": "co2",
    "carbon_monoxide": "carbon monoxide co alarm",
    "climate": "thermostat heating aircon temperature",
    "cover": "cover blind",
    "garage": "garage door",
    "illuminance": "illuminance brightness light",
    "input_boolean": "helper",
    "input_button": "button",
    "input_number": "",
    "input_select": "",
    "input_text": "",
    "lock": "lock door",
    "media_player": "player music",
    "moisture": "moisture water leak",
    "motion": "motion someone nobody",
    "notify": "notify",
    "occupancy": "occupancy motion presence someone nobody empty occupied",
    "opening": "door window",
    "outlet": "outlet plug socket switch",
    "person": "i",
    "sensor": "",
    "smoke": "smoke alarm",
    "speaker": "speaker music player",
    "vacuum": "vacuum robot hoover cleaner",
}

OPENINGS = "door gate window"

# The names of a home's own sensors for darkness and workdays, which win over the sun and the calendar.
INDICATOR_NAMES = {
    "dark": ("dark", "dark outside"),
    "workday": ("workday", "work day", "working day", "workday today"),
}

# Ways to ask for a trigger, state or action, beside the words of its own key. Alternatives are split
# by "|". After "~" come looser ones, which count only when nothing else fits. A key is `domain.key`,
# `device class.key` or `key`, and an entry that starts with "=" replaces the key's own words.
KEYWORDS = {
    "turn_on": "start ~ open",
    "turn_off": "stop ~ close",
    "open_cover": "raise | up ~ on",
    "close_cover": "lower | down ~ off",
    "open_valve": "~ on",
    "close_valve": "~ off",
    "alarm_disarm": "~ off",
    "media_play": "resume",
    "media_next_track": "next | skip | skip next",
    "media_previous_track": "previous",
    "return_to_base": "dock | send home | send dock | send back dock | return dock",
    "fan.turn_on": "start | run",
    "switch.turn_on": "start | run ~ open",
    "vacuum.start": "run ~ on",
    "timer.cancel": "stop",
    "scene.turn_on": "=on | start | set | scene | run",
    "script.turn_on": "=on | start | run | script",
    # "Turn off the lamp" must not stop a script called "Lamp off".
    "script.turn_off": "=off script | stop script ~ stop",
    "automation.trigger": "run",
    "media_player.turn_on": "=on ~ open",
    "media_player.turn_off": "=off ~ close",
    "lock.open": "=unlatch",
    "lock.opened": "=unlatch",
    # A siren that "goes off" has started.
    "siren.turned_off": "",
    "siren.off": "",
    "siren.turned_on": "goesoff | sound",
    "turned_off": "goesoff",
    "off": "goesoff",
    "finished": "goesoff | run out",
    "triggered": "goesoff",
    "returned_to_dock": "=dock | return dock",
    "started_playing": "=play",
    "paused_playing": "=pause",
    "selection_changed": "=change",
    "block_started": "=on | start",
    "block_ended": "=off | finish",
    "rang": "press",
    "running.Running": "start",
    "running.Not running": "finish | stop",
    "motion.detected": "motion | someone | someone enter | someone walk | someone move | someone come",
    "motion.cleared": "stop | finish | nobody",
    "occupancy.detected": "motion | presence | occupied | someone | someone enter",
    "occupancy.cleared": "stop | nobody | empty",
    "moisture.detected": "leak | wet | leak detected",
    "moisture.cleared": "dry",
    "smoke.smoke_detected": "smoke | goesoff",
    "smoke.detected": "smoke | goesoff",
}

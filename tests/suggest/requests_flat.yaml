# Model-labelled requests for flat.yaml. Notation as in requests_basic.yaml.
Turn on the entryway light when the front door opens: [door.opened:binary_sensor.front, light.turn_on:light.entry]
At sunset turn the fairy lights on: [sun.sunset, light.turn_on:light.patio]
Every weekday at 6:45 am, switch on the kettle: [time.at at=06:45 days=weekdays, switch.turn_on:switch.kettle]
Turn the Christmas tree off at 11pm: [time.at at=23:00, switch.turn_off:switch.tree]
If the wind speed goes above 40 km/h, close the awning: [numeric_state.above:sensor.wind above=40, cover.close_cover:cover.awning]
When the freezer door is left open for 5 minutes, notify Priya: [door.opened:binary_sensor.freezer for=5, notify.mobile_app_priya_iphone]
When there's no motion on the landing for 3 minutes, turn off the landing light: [motion.cleared:binary_sensor.landing for=3, light.turn_off:light.landing]
When motion is detected on the landing after 10pm, turn on the landing light at 15%: [motion.detected:binary_sensor.landing, time.after after=22:00, light.turn_on:light.landing brightness_pct=15]
If the nursery humidity drops below 35%, turn on the humidifier: [numeric_state.below:sensor.nursery_humidity below=35, humidifier.turn_on:humidifier.nursery]
When Tom leaves school, send a message to the family chat saying Tom is on his way: [state.leaves:person.tom place=School, notify.family_chat message=Tom is on his way]
Run the bedtime routine at 9:30 in the evening: [time.at at=21:30, script.turn_on:script.bedtime]
Feed the cat every day at 7am: [time.at at=07:00, script.turn_on:script.feed]
When the TV starts playing, activate the Relax scene: [media_player.started_playing:media_player.tv, scene.turn_on:scene.relax]
20 minutes before sunset, close the bedroom shutters: [sun.sunset offset=-20, cover.close_cover:cover.shutters]
When water is detected in the basement, turn on the sump pump and the siren: [moisture.detected:binary_sensor.water, switch.turn_on:switch.pump, siren.turn_on:siren.cellar]
Lock the front door at midnight: [time.at at=00:00, lock.lock:lock.front]
When Priya comes home, unlock the front door and disarm the alarm: [state.arrives:person.priya, lock.unlock:lock.front, alarm_control_panel.alarm_disarm:alarm_control_panel.home]
When the study is empty for 15 minutes, turn off the space heater: [occupancy.cleared:binary_sensor.study for=15, switch.turn_off:switch.heater]
Start the Roomba at 10am on Mondays: [time.at at=10:00 days=monday, vacuum.start:vacuum.roomba]
When the outside temperature falls below -2, set the lounge thermostat to 21.5 degrees: [numeric_state.below:sensor.outside below=-2, climate.set_temperature:climate.lounge temperature=21.5]
When solar production exceeds 2,000 W, turn on the space heater: [numeric_state.above:sensor.solar above=2000, switch.turn_on:switch.heater]
the mailbox is opened -> notify Priya "You've got mail": [state.on:binary_sensor.mailbox, notify.mobile_app_priya_iphone message=You've got mail]
the TV turns off -> turn off the lounge lights: [media_player.turned_off:media_player.tv, light.turn_off:area_id.lounge.light]
the study becomes occupied -> turn on lamp 2: [occupancy.detected:binary_sensor.study, light.turn_on:light.study_2]
it is 7:30 pm -> dim the big light to 40 percent: [time.at at=19:30, light.turn_on:light.chandelier brightness_pct=40]
the nursery window opens -> turn off the nursery humidifier: [window.opened:binary_sensor.nursery_window, humidifier.turn_off:humidifier.nursery]
vacation mode is turned on -> set the lounge thermostat to eco: [switch.turned_on:input_boolean.vacation, climate.set_preset_mode:climate.lounge preset_mode=eco]
When the front door opens and vacation mode is on, turn on the siren: [door.opened:binary_sensor.front, switch.turned_on:input_boolean.vacation, siren.turn_on:siren.cellar]
At 8pm make the night light orange: [time.at at=20:00, light.turn_on:light.nursery color_name=orange]
When Priya's phone battery is under 20%, notify Priya that it needs charging: [numeric_state.below:sensor.phone below=20, notify.mobile_app_priya_iphone message=it needs charging]
At 10pm set the Sonos volume to 15%: [time.at at=22:00, media_player.volume_set:media_player.sonos volume_level=15]
When dryer power stays below 5 watts for 2 minutes, tell Priya the laundry is done: [numeric_state.below:sensor.dryer below=5 for=2, notify.mobile_app_priya_iphone message=the laundry is done]
At sunrise, open the driveway gate if Tom is not home: [sun.sunrise, state.leaves:person.tom, cover.open_cover:cover.gate]
At 11pm turn on the siren if the patio door is not closed: [time.at at=23:00, door.opened:binary_sensor.patio, siren.turn_on:siren.cellar]
Turn the ceiling fan on at half past nine in the evening: [time.at at=21:30, fan.turn_on:fan.ceiling]
When the patio door opens, turn on the patio lights for 10 minutes: [door.opened:binary_sensor.patio, light.turn_on:light.patio lasting=10]
When the TV turns on, turn off the lamp: null
When the window opens, turn off the lounge thermostat: null
When the door opens, turn on the chandelier: null
At 6, turn on the kettle: null
When it starts raining, close the awning: null
When the dishwasher finishes, notify Priya: null
At sunset, turn on the study lamp: null
At 10pm turn off all the lights except the night light: null
When Tom arrives, don't turn on the entryway light: null
At 7am set the bedroom AC to 5 degrees: null
When the patio door or the kitchen window opens, turn on the siren: null
At noon make the corner lamp red: null
At 11pm lock the door: null
At sunset turn on the sofa lamp unless the TV is on: null
When the temperature is above 26 degrees, turn on the ceiling fan: null
When the Sonos starts playing, turn the chandelier down by 20%: null

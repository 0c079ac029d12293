# Model-labelled requests for home.yaml, used while the matcher was written.
# A request is a sentence, or conditions and actions joined by " -> " and " & ".
# A label lists the candidates meant, with any values; null means that there must be no automation.
When the back door opens, turn on the hall light: [door.opened:binary_sensor.back_door, light.turn_on:light.hall]
the front door closes -> lock the front door: [door.closed:binary_sensor.front_door, lock.lock:lock.front_door]
Turn on the porch light at sunset: [sun.sunset, light.turn_on:light.porch]
30 minutes before sunset, close the curtains: [sun.sunset offset=-30, cover.close_cover:cover.curtains]
At 7:30 am on weekdays switch on the coffee maker: [time.at at=07:30 days=weekdays, switch.turn_on:switch.coffee]
someone is in the bathroom -> turn on the bathroom light: [motion.detected:binary_sensor.bathroom_motion, light.turn_on:light.bathroom]
no motion in the hall for 5 minutes -> close the hall light: [motion.cleared:binary_sensor.hall_motion for=5, light.turn_off:light.hall]
If the bathroom humidity goes above 70%, start the extractor fan: [numeric_state.above:sensor.bathroom_humidity above=70, fan.turn_on:fan.bathroom]
When the outdoor temperature drops below -2 degrees set the thermostat to 21.5 degrees:
  [numeric_state.below:sensor.outdoor_temperature below=-2, climate.set_temperature:climate.thermostat temperature=21.5]
When the washer power is under 5 W for 2 minutes, notify Alex that the washing is done:
  [numeric_state.below:sensor.washer_power below=5 for=2, notify.mobile_app_alex_phone message=the washing is done]
When Sam arrives home, unlock the front door and disarm the alarm:
  [state.arrives:person.sam, lock.unlock:lock.front_door, alarm_control_panel.alarm_disarm:alarm_control_panel.house]
Alex leaves work -> set the thermostat to 20: [state.leaves:person.alex place=Work, climate.set_temperature:climate.thermostat temperature=20]
When everyone has left, turn off all the lights and arm the alarm in away mode:
  [home.nobody, light.turn_off:all.light, alarm_control_panel.alarm_arm_away:alarm_control_panel.house]
When the TV starts playing, dim the floor lamp to 20%: [media_player.started_playing:media_player.tv, light.turn_on:light.floor_lamp brightness_pct=20]
the doorbell rings -> pause the TV & turn the reading light red:
  [doorbell.rang:event.doorbell, media_player.media_pause:media_player.tv, light.turn_on:light.floor_lamp color_name=red]
When a leak is detected, shut off the main water valve: [moisture.detected:binary_sensor.leak, valve.close_valve:valve.main]
When the smoke alarm goes off turn on all lights: [air_quality.smoke_detected:binary_sensor.smoke, light.turn_on:all.light]
the bedtime button is pressed -> set the house mode to Night & turn off the downstairs lights:
  [button.pressed:input_button.bedtime, input_select.select_option:input_select.house_mode option=Night, light.turn_off:floor_id.downstairs.light]
When the house mode changes to Holiday, turn off the thermostat:
  [state.option:input_select.house_mode option=Holiday, climate.turn_off:climate.thermostat]
Activate movie night when the TV turns on after sunset: [media_player.turned_on:media_player.tv, sun.down, scene.turn_on:scene.movie]
Every day at 6:45 run the good morning script: [time.at at=06:45, script.turn_on:script.good_morning]
When there is motion in the garden, if it is dark, turn on the porch light:
  [motion.detected:binary_sensor.garden_motion_1, motion.detected:binary_sensor.garden_motion_2, sun.down, light.turn_on:light.porch]
the garage door is open for 10 minutes -> close the garage door: [garage_door.opened:cover.garage_door for=10, cover.close_cover:cover.garage_door]
At sunrise open the bedroom blinds to 40%: [sun.sunrise, cover.set_cover_position:cover.bedroom_blind position=40]
When the office window opens, turn off the heating: [window.opened:binary_sensor.office_window, climate.turn_off:climate.thermostat]
the laundry timer finishes -> send "Hang it up" to Sam's phone: [timer.finished:timer.laundry, notify.mobile_app_sam_phone message=Hang it up]
Start the vacuum at 10 am if nobody is home: [home.nobody, time.at at=10:00, vacuum.start:vacuum.robot]
guest mode is turned on -> turn on the towel rail: [switch.turned_on:input_boolean.guest_mode, switch.turn_on:switch.towel_rail]
When the office CO2 exceeds 1000 ppm, turn on the desk lamp, wait 30 seconds and turn off the desk lamp:
  [numeric_state.above:sensor.office_co2 above=1000, light.turn_on:light.desk, delay delay=0.5, light.turn_off:light.desk]
it is warmer than 26 in the bedroom -> set the bedroom fan to 60 percent:
  [numeric_state.above:sensor.bedroom_temperature above=26, fan.set_percentage:fan.bedroom percentage=60]
At midnight turn off the kitchen lights and the TV: [time.at at=00:00, light.turn_off:area_id.kitchen.light, media_player.turn_off:media_player.tv]
the alarm is triggered -> set the kitchen speaker volume to 80%:
  [alarm_control_panel.triggered:alarm_control_panel.house, media_player.volume_set:media_player.kitchen volume_level=80]
When the front door is unlocked between 10 pm and 6 am, turn on the hall light at 30%:
  [lock.unlocked:lock.front_door, time.between after=22:00 before=06:00, light.turn_on:light.hall brightness_pct=30]
the weather is rainy -> turn off the sprinkler: [state.rainy:weather.home, valve.close_valve:valve.sprinkler]
every 15 minutes & guest mode is off -> toggle the garage light:
  [time_pattern.every every=15, switch.turned_off:input_boolean.guest_mode, light.toggle:light.garage]
the office is empty -> lower the office blind: [occupancy.cleared:binary_sensor.office_presence, cover.close_cover:cover.office_blind]
When it gets a bit chilly outside, put the thermostat on comfort: null
When the back door opens, turn on the bedside lamp: null
the door opens -> turn on the hall light: null
When the back door opens, turn on the lamp: null
the back door opens -> set the bedside lamp to 50%: null
At sunset, turn on the pool pump: null
When the cellar door opens, turn on the hall light: null
At 7 turn on the hall light: null
When the back door opens, turn on the hall light for 5 minutes: [door.opened:binary_sensor.back_door, light.turn_on:light.hall lasting=5]
At sunset set the thermostat to 45 degrees: null
At sunset set the thermostat to 70 °F: null
the back door opens -> dim the porch light to 30%: null
When the back door does not open, turn on the hall light: null
When the back door opens, don't turn on the hall light: null
At sunset, turn off all lights except the porch light: null
When the back door or the front door opens, turn on the hall light: null
the doorbell rings -> notify me: null
the temperature is above 25 -> turn on the bedroom fan: null
At sunset lock the back door: null
the doorbell rings -> open the front door: null
at 7:00 & the doorbell rings -> turn on the hall light: null
At sunset open the door: null
At sunset turn on the hall light at 7: null
When Alex leaves for work, turn on the hall light: null
On Monday and Friday at 7 am turn on the TV: null
Before sunset turn on the TV: null
When the back door opens before sunrise, open the garage: [door.opened:binary_sensor.back_door, sun.before_sunrise, cover.open_cover:cover.garage_door]

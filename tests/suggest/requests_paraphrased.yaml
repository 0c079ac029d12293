# Model-labelled requests for home.yaml, written after the matcher was tuned. Notation as in requests_basic.yaml.
Switch the desk lamp off when the office window is closed: [window.closed:binary_sensor.office_window, light.turn_off:light.desk]
Whenever the front door is opened, put the porch light on: [door.opened:binary_sensor.front_door, light.turn_on:light.porch]
Please close the garage door at 10:30 pm: [time.at at=22:30, cover.close_cover:cover.garage_door]
As soon as Alex gets home, start the dinner scene: [state.arrives:person.alex, scene.turn_on:scene.dinner]
movement in the hallway -> hall light on: [motion.detected:binary_sensor.hall_motion, light.turn_on:light.hall]
the bedroom gets colder than 17 degrees -> set the heating to 19:
  [numeric_state.below:sensor.bedroom_temperature below=17, climate.set_temperature:climate.thermostat temperature=19]
When the TV is paused, set the floor lamp brightness to 70%:
  [media_player.paused_playing:media_player.tv, light.turn_on:light.floor_lamp brightness_pct=70]
Mute the TV when someone rings the doorbell: [doorbell.rang:event.doorbell, media_player.volume_mute.mute:media_player.tv]
On Saturdays at 9am open the curtains: [time.at at=09:00 days=saturday, cover.open_cover:cover.curtains]
An hour after sunrise, turn off the porch light: [sun.sunrise offset=60, light.turn_off:light.porch]
When Sam leaves home, lock the front door and turn off the coffee machine:
  [state.leaves:person.sam, lock.lock:lock.front_door, switch.turn_off:switch.coffee]
humidity in the bathroom falls below 55 percent -> switch the extractor fan off:
  [numeric_state.below:sensor.bathroom_humidity below=55, fan.turn_off:fan.bathroom]
If smoke is detected, tell Sam that there is smoke in the kitchen:
  [air_quality.smoke_detected:binary_sensor.smoke, notify.mobile_app_sam_phone message=there is smoke in the kitchen]
When the back door has been open for two minutes, turn the thermostat off: [door.opened:binary_sensor.back_door for=2, climate.turn_off:climate.thermostat]
Send Dusty back to the dock when Alex arrives: [state.arrives:person.alex, vacuum.return_to_base:vacuum.robot]
the coffee maker turns on -> start the laundry timer for 45 minutes: [switch.turned_on:switch.coffee, timer.start:timer.laundry duration=45]
When I press the bedtime button, close all the blinds and arm the alarm for the night:
  [button.pressed:input_button.bedtime, cover.close_cover:all.blind, alarm_control_panel.alarm_arm_night:alarm_control_panel.house]
house mode is Night & there is motion in the bathroom -> turn on the bathroom ceiling light at 10%:
  [state.option:input_select.house_mode option=Night, motion.detected:binary_sensor.bathroom_motion, light.turn_on:light.bathroom brightness_pct=10]
Make the TV backlight blue when the television is switched on: [media_player.turned_on:media_player.tv, light.turn_on:light.tv_backlight color_name=blue]
At 5:00 open the sprinkler, wait 20 minutes, then close the sprinkler:
  [time.at at=05:00, valve.open_valve:valve.sprinkler, delay delay=20, valve.close_valve:valve.sprinkler]
When the alarm is disarmed, enable guest mode: [alarm_control_panel.disarmed:alarm_control_panel.house, input_boolean.turn_on:input_boolean.guest_mode]
the garage door closes -> kill the garage light: [garage_door.closed:cover.garage_door, light.turn_off:light.garage]
Turn off the upstairs lights at 11 pm while guest mode is off:
  [switch.turned_off:input_boolean.guest_mode, time.at at=23:00, light.turn_off:floor_id.upstairs.light]
When the washer uses more than 2000 watts, turn off the dehumidifier and the towel rail:
  [numeric_state.above:sensor.washer_power above=2000, switch.turn_off:switch.dehumidifier, switch.turn_off:switch.towel_rail]
When the front door locks, set the thermostat to eco: [lock.locked:lock.front_door, climate.set_preset_mode:climate.thermostat preset_mode=eco]
someone enters the office -> raise the office blind & play music on the kitchen speaker:
  [occupancy.detected:binary_sensor.office_presence, cover.open_cover:cover.office_blind, media_player.media_play:media_player.kitchen]
When the left bedside lamp is turned off, turn off the right bedside lamp: [light.turned_off:light.bedside_left, light.turn_off:light.bedside_right]
At noon set the tank target to 250: [time.at at=12:00, input_number.set_value:input_number.target_level value=250]
When the vacuum has finished cleaning and is docked, turn on the hall light: [vacuum.returned_to_dock:vacuum.robot, light.turn_on:light.hall]
Shut the bedroom blinds if it is above 28 degrees outside: [numeric_state.above:sensor.outdoor_temperature above=28, cover.close_cover:cover.bedroom_blind]
When it starts snowing, set the house mode to holiday: [state.snowy:weather.home, input_select.select_option:input_select.house_mode option=Holiday]
the kitchen speaker stops playing -> switch the TV to Radio:
  [media_player.stopped_playing:media_player.kitchen, media_player.select_source:media_player.tv source=Radio]
When a window opens, turn off the thermostat: null
When motion is detected, turn on the hall light: [motion.detected:binary_sensor.hall_motion, light.turn_on:light.hall]
At sunset close the blind: null
At sunset turn on the kitchen light: null
When the doorbell rings, turn on the fan: null
When the dishwasher finishes, turn on the hall light: null
When Robin gets home, turn on the hall light: null
At sunrise open the garage door to 50%: null
At 25:00 turn off the TV: null
When the TV turns on, make the desk lamp green: null
When the TV turns on, brighten the floor lamp by 20%: null
At sunset set the house mode to Party: null
At 11 pm arm the alarm: null
Turn on the porch light at sunset unless guest mode is on: null
When I get home, turn on the hall light: null
Make the house cosy: null
the back door opens -> turn on the hall light after 5 minutes: null
At 8 am close the valve: null

# conflict: when the door opens after dark in Away mode, the hall light is switched both on and off.
- id: welcome_light
  alias: Welcome light
  triggers:
    - trigger: state
      entity_id: input_boolean.front_door
      to: "on"
  conditions:
    - condition: state
      entity_id: binary_sensor.dark_outside
      state: "on"
  actions:
    - action: scene.turn_on
      target:
        entity_id: scene.welcome

- id: save_power_while_away
  alias: Save power while away
  triggers:
    - trigger: state
      entity_id: input_boolean.front_door
      to: "on"
  conditions:
    - condition: state
      entity_id: input_select.house_mode
      state: "Away"
  actions:
    - action: script.everything_off

# loop: each of these three starts the next, and the last starts the first again.
- id: air_the_room_when_the_heating_starts
  alias: Air the room when the heating starts
  triggers:
    - trigger: state
      entity_id: input_boolean.heating
      to: "on"
  actions:
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.airing

- id: open_the_window_for_airing
  alias: Open the window for airing
  triggers:
    - trigger: state
      entity_id: input_boolean.airing
      to: "on"
  actions:
    - action: input_boolean.turn_off
      target:
        entity_id: input_boolean.heating
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.window_opener

- id: warm_up_after_airing
  alias: Warm up after airing
  triggers:
    - trigger: state
      entity_id: input_boolean.window_opener
      to: "on"
  actions:
    - action: input_boolean.turn_off
      target:
        entity_id: input_boolean.airing
    - action: input_boolean.turn_off
      target:
        entity_id: input_boolean.window_opener
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.heating

# self_trigger: the toggle is itself a change of the porch light.
- id: flash_the_porch_light
  alias: Flash the porch light
  triggers:
    - trigger: state
      entity_id: input_boolean.porch_light
      to: ["on", "off"]
  actions:
    - action: input_boolean.toggle
      target:
        entity_id: input_boolean.porch_light

# unknown_trigger_id: the condition has a typo.
- id: garage_light
  alias: Garage light
  triggers:
    - trigger: state
      entity_id: input_boolean.garage_door
      to: "on"
      id: opened
    - trigger: state
      entity_id: input_boolean.garage_door
      to: "off"
      id: closed
  actions:
    - if:
        - condition: trigger
          id: opend
      then:
        - action: input_boolean.turn_on
          target:
            entity_id: input_boolean.garage_light
      else:
        - action: input_boolean.turn_off
          target:
            entity_id: input_boolean.garage_light

# idle_trigger: no branch handles the window closing.
- id: office_heater
  alias: Office heater
  triggers:
    - trigger: state
      entity_id: input_boolean.office_window
      to: "on"
      id: window_opened
    - trigger: state
      entity_id: input_boolean.office_window
      to: "off"
      id: window_closed
  actions:
    - choose:
        - conditions:
            - condition: trigger
              id: window_opened
          sequence:
            - action: input_boolean.turn_off
              target:
                entity_id: input_boolean.office_heater

# chained_conflict: Bedtime switches the stairs light off and sets night mode, which switches it on.
- id: bedtime
  alias: Bedtime
  triggers:
    - trigger: state
      entity_id: input_button.bedtime
  actions:
    - action: input_boolean.turn_off
      target:
        entity_id: input_boolean.stairs_light
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.night_mode

- id: night_light
  alias: Night light
  triggers:
    - trigger: state
      entity_id: input_boolean.night_mode
      to: "on"
  actions:
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.stairs_light

# race: the second automation sees what the first did, and undoes it.
- id: reading_lamp_on
  alias: Reading lamp on
  triggers:
    - trigger: state
      entity_id: input_button.reading_lamp_button
  conditions:
    - condition: state
      entity_id: input_boolean.reading_lamp
      state: "off"
  actions:
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.reading_lamp

- id: reading_lamp_off
  alias: Reading lamp off
  triggers:
    - trigger: state
      entity_id: input_button.reading_lamp_button
  conditions:
    - condition: state
      entity_id: input_boolean.reading_lamp
      state: "on"
  actions:
    - action: input_boolean.turn_off
      target:
        entity_id: input_boolean.reading_lamp

# stale_after_delay: the pump starts even if the valve has closed again meanwhile.
# broken_rule: that also breaks the house rule “The pump never runs dry”.
- id: start_the_garden_pump
  alias: Start the garden pump
  triggers:
    - trigger: state
      entity_id: input_boolean.garden_valve
      to: "on"
  actions:
    - delay: "00:00:30"
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.garden_pump

- id: stop_the_garden_pump
  alias: Stop the garden pump
  triggers:
    - trigger: state
      entity_id: input_boolean.garden_valve
      to: "off"
  actions:
    - action: input_boolean.turn_off
      target:
        entity_id: input_boolean.garden_pump

# impossible_state: the option is spelled Holiday.
- id: no_coffee_on_holiday
  alias: No coffee on holiday
  triggers:
    - trigger: state
      entity_id: input_select.house_mode
      to: "holiday"
  actions:
    - action: input_boolean.turn_off
      target:
        entity_id: input_boolean.coffee_machine

# impossible_condition: the humidity cannot be both above 70 and below 40.
- id: bathroom_fan
  alias: Bathroom fan
  triggers:
    - trigger: state
      entity_id: input_boolean.bathroom_light
      to: "on"
  conditions:
    - condition: numeric_state
      entity_id: input_number.bathroom_humidity
      above: 70
    - condition: numeric_state
      entity_id: input_number.bathroom_humidity
      below: 40
  actions:
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.bathroom_fan

# busy_loop: nothing in the repeat waits, or opens the door.
- id: mute_the_radio_until_the_door_is_answered
  alias: Mute the radio until the door is answered
  triggers:
    - trigger: state
      entity_id: input_button.doorbell
  actions:
    - repeat:
        until:
          - condition: state
            entity_id: input_boolean.front_door
            state: "on"
        sequence:
          - action: input_number.set_value
            target:
              entity_id: input_number.radio_volume
            data:
              value: 0

# trigger_id_collision: the second trigger has no id, so it is also called "1", after its position.
- id: laundry_reminder
  alias: Laundry reminder
  triggers:
    - trigger: state
      entity_id: input_boolean.washing_machine
      to: "off"
      id: "1"
    - trigger: state
      entity_id: input_boolean.washing_machine
      to: "on"
  actions:
    - if:
        - condition: trigger
          id: "1"
      then:
        - action: input_boolean.turn_on
          target:
            entity_id: input_boolean.laundry_done
      else:
        - action: input_boolean.turn_off
          target:
            entity_id: input_boolean.laundry_done

# unknown_action: the script was renamed, and is now called everything_off.
- id: leaving_for_the_holidays
  alias: Leaving for the holidays
  triggers:
    - trigger: state
      entity_id: input_select.house_mode
      to: "Holiday"
  actions:
    - action: script.turn_everything_off

# undefined_variable: the variable is spelled volume.
- id: morning_radio
  alias: Morning radio
  triggers:
    - trigger: state
      entity_id: input_boolean.coffee_machine
      to: "on"
  variables:
    volume: 30
  actions:
    - action: input_number.set_value
      target:
        entity_id: input_number.radio_volume
      data:
        value: "{{ volumne }}"

# broken_template: a state is text, and comparing text with a number raises an error.
- id: lamp_for_the_television
  alias: Lamp for the television
  triggers:
    - trigger: state
      entity_id: input_boolean.television
      to: "on"
  conditions:
    - condition: template
      value_template: "{{ states('input_number.daylight') < 100 }}"
  actions:
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.living_room_lamp

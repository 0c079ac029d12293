# Run these with: automationscheck examples/home --test examples/home/scenarios.yaml
- name: The hall light welcomes you after dark
  states:
    input_number.daylight: 10
    input_select.house_mode: Home
  steps:
    - set: {input_boolean.front_door: "on"}
    - expect: {input_boolean.hall_light: "on"}

- name: By day the hall light stays off
  states:
    input_number.daylight: 80
  steps:
    - set: {input_boolean.front_door: "on"}
    - expect: {input_boolean.hall_light: "off"}

# This one fails, because of the home's fault in “Start the garden pump”.
- name: The pump stays off if the valve closes again
  steps:
    - set: {input_boolean.garden_valve: "on"}
    - wait: 10
    - set: {input_boolean.garden_valve: "off"}
    - wait: "00:01:00"
    - expect: {input_boolean.garden_pump: "off"}

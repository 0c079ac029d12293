# A small home with fifteen faults, each of another type. Helpers stand in for the
# devices, so it also runs in a real Home Assistant.
homeassistant:
  packages: !include_dir_named packages

input_boolean: !include helpers/switches.yaml
input_button: !include helpers/buttons.yaml
input_number: !include helpers/numbers.yaml
input_select: !include helpers/selects.yaml
template: !include templates.yaml

automation: !include automations.yaml
script: !include scripts.yaml
scene: !include scenes.yaml

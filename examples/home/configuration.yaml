# A small home with sixteen faults, each of another type. One is a broken house rule from the
# inventory file. Helpers stand in for the devices, so it also runs in a real Home Assistant.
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

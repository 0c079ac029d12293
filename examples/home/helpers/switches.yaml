front_door:
  name: Front door
  icon: mdi:door
hall_light:
  name: Hall light
  icon: mdi:ceiling-light
porch_light:
  name: Porch light
  icon: mdi:outdoor-lamp
living_room_lamp:
  name: Living room lamp
  icon: mdi:floor-lamp
reading_lamp:
  name: Reading lamp
  icon: mdi:desk-lamp
television:
  name: Television
  icon: mdi:television
night_mode:
  name: Night mode
  icon: mdi:weather-night
stairs_light:
  name: Stairs light
  icon: mdi:stairs
heating:
  name: Heating
  icon: mdi:radiator
airing:
  name: Airing
  icon: mdi:window-open-variant
window_opener:
  name: Window opener
  icon: mdi:window-shutter-auto
bathroom_fan:
  name: Bathroom fan
  icon: mdi:fan
bathroom_light:
  name: Bathroom light
  icon: mdi:lightbulb
garage_door:
  name: Garage door
  icon: mdi:garage
garage_light:
  name: Garage light
  icon: mdi:lightbulb
office_window:
  name: Office window
  icon: mdi:window-closed
office_heater:
  name: Office heater
  icon: mdi:radiator
washing_machine:
  name: Washing machine
  icon: mdi:washing-machine
laundry_done:
  name: Laundry done
  icon: mdi:basket
coffee_machine:
  name: Coffee machine
  icon: mdi:coffee-maker

- id: welcome
  name: Welcome
  entities:
    input_boolean.hall_light: "on"
    input_boolean.living_room_lamp: "on"

# The sample home: a name, an area and attributes for each entity.
floors:
  Downstairs: [Hall, Kitchen, Living room, Garage, Utility room]
  Upstairs: [Bedroom, Bathroom, Office]
  Grounds: [Garden]
notifiers: [mobile_app_alex_phone, mobile_app_sam_phone]
entities:
  light.hall: {name: Hall light, area: Hall, supported_color_modes: [brightness]}
  light.porch: {name: Porch light, area: Garden, supported_color_modes: [onoff]}
  light.kitchen_ceiling: {name: Kitchen ceiling, area: Kitchen, supported_color_modes: [brightness]}
  light.kitchen_counter: {name: Counter strip, area: Kitchen, supported_color_modes: [hs]}
  light.floor_lamp: {name: Floor lamp, area: Living room, aliases: [reading light], supported_color_modes: [hs]}
  light.tv_backlight: {name: TV backlight, area: Living room, supported_color_modes: [hs]}
  light.bedside_left: {name: Left bedside lamp, area: Bedroom, supported_color_modes: [brightness]}
  light.bedside_right: {name: Right bedside lamp, area: Bedroom, supported_color_modes: [onoff]}
  light.bathroom: {name: Ceiling, area: Bathroom, supported_color_modes: [brightness]}
  light.desk: {name: Desk lamp, area: Office, supported_color_modes: [brightness]}
  light.garage: {name: Garage light, area: Garage, supported_color_modes: [onoff]}
  switch.coffee: {name: Coffee machine, area: Kitchen, aliases: [coffee maker], device_class: outlet}
  switch.towel_rail: {name: Towel rail, area: Bathroom}
  switch.dehumidifier: {name: Dehumidifier, area: Utility room, device_class: outlet}
  fan.bathroom: {name: Extractor fan, area: Bathroom, supported_features: 48}
  fan.bedroom: {name: Bedroom fan, area: Bedroom, supported_features: 49}
  cover.garage_door: {name: Garage door, area: Garage, device_class: garage, supported_features: 3}
  cover.bedroom_blind: {name: Bedroom blinds, area: Bedroom, device_class: blind, supported_features: 15}
  cover.office_blind: {name: Office blind, area: Office, device_class: blind, supported_features: 15}
  cover.curtains: {name: Curtains, area: Living room, device_class: curtain, supported_features: 15}
  valve.sprinkler: {name: Sprinkler, area: Garden, supported_features: 3}
  valve.main: {name: Main water valve, area: Utility room, supported_features: 3}
  lock.front_door: {name: Front door lock, area: Hall, supported_features: 1}
  climate.thermostat:
    {name: Thermostat, area: Hall, supported_features: 401, min_temp: 7, max_temp: 30,
     hvac_modes: ["off", heat, auto], preset_modes: [eco, comfort]}
  media_player.tv: {name: TV, area: Living room, device_class: tv, supported_features: 22925, source_list: [HDMI 1, Radio]}
  media_player.kitchen: {name: Kitchen speaker, area: Kitchen, device_class: speaker, supported_features: 20541}
  vacuum.robot: {name: Dusty, supported_features: 8220}
  alarm_control_panel.house: {name: House alarm, supported_features: 7}
  binary_sensor.front_door: {name: Front door, area: Hall, device_class: door}
  binary_sensor.back_door: {name: Back door, area: Kitchen, device_class: door}
  binary_sensor.bedroom_window: {name: Bedroom window, area: Bedroom, device_class: window}
  binary_sensor.office_window: {name: Window, area: Office, device_class: window}
  binary_sensor.hall_motion: {name: Hall motion, area: Hall, device_class: motion}
  binary_sensor.bathroom_motion: {name: PIR, area: Bathroom, device_class: motion}
  binary_sensor.garden_motion_1: {name: Garden motion, area: Garden, device_class: motion}
  binary_sensor.garden_motion_2: {name: Garden motion, area: Garden, device_class: motion}
  binary_sensor.office_presence: {name: Office presence, area: Office, device_class: occupancy}
  binary_sensor.leak: {name: Washer leak sensor, area: Utility room, device_class: moisture}
  binary_sensor.smoke: {name: Smoke detector, area: Kitchen, device_class: smoke}
  sensor.bedroom_temperature: {name: Bedroom temperature, area: Bedroom, device_class: temperature, unit_of_measurement: °C}
  sensor.outdoor_temperature: {name: Outdoor temperature, area: Garden, device_class: temperature, unit_of_measurement: °C}
  sensor.bathroom_humidity: {name: Humidity, area: Bathroom, device_class: humidity, unit_of_measurement: "%"}
  sensor.washer_power: {name: Washer power, area: Utility room, device_class: power, unit_of_measurement: W}
  sensor.office_co2: {name: Office CO2, area: Office, device_class: carbon_dioxide, unit_of_measurement: ppm}
  event.doorbell: {name: Doorbell, area: Hall, device_class: doorbell, event_types: [ring]}
  input_boolean.guest_mode: {name: Guest mode}
  input_button.bedtime: {name: Bedtime button, area: Bedroom}
  input_select.house_mode: {name: House mode, options: [Day, Night, Holiday]}
  input_number.target_level: {name: Tank target, min: 0, max: 500, unit_of_measurement: L}
  timer.laundry: {name: Laundry timer}
  scene.movie: {name: Movie night}
  scene.dinner: {name: Dinner}
  script.good_morning: {name: Good morning}
  person.alex: {name: Alex}
  person.sam: {name: Sam}
  zone.work: {name: Work}
  weather.home: {name: Weather}

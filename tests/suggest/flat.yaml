# A second sample home, in the notation of home.yaml.
floors:
  Ground floor: [Entryway, Lounge, Dining room, Kitchen, Patio]
  First floor: [Master bedroom, Nursery, Study, Landing]
  Cellar: [Basement]
notifiers: [mobile_app_priya_iphone, family_chat]
entities:
  light.entry: {name: Entryway light, area: Entryway, supported_color_modes: [brightness]}
  light.sofa: {name: Sofa lamp, area: Lounge, supported_color_modes: [hs]}
  light.corner: {name: Corner lamp, area: Lounge, supported_color_modes: [brightness]}
  light.chandelier: {name: Chandelier, area: Dining room, aliases: [big light], supported_color_modes: [brightness]}
  light.spots: {name: Kitchen spots, area: Kitchen, supported_color_modes: [brightness]}
  light.patio: {name: Patio string lights, area: Patio, aliases: [fairy lights], supported_color_modes: [onoff]}
  light.nursery: {name: Night light, area: Nursery, supported_color_modes: [hs]}
  light.landing: {name: Landing light, area: Landing, supported_color_modes: [brightness]}
  light.study_1: {name: Lamp 1, area: Study, supported_color_modes: [brightness]}
  light.study_2: {name: Lamp 2, area: Study, supported_color_modes: [brightness]}
  switch.kettle: {name: Kettle, area: Kitchen, device_class: outlet}
  switch.tree: {name: Christmas tree, area: Lounge, device_class: outlet}
  switch.heater: {name: Space heater, area: Study, device_class: outlet}
  switch.pump: {name: Sump pump, area: Basement}
  fan.ceiling: {name: Ceiling fan, area: Master bedroom, supported_features: 49}
  humidifier.nursery: {name: Nursery humidifier, area: Nursery, min_humidity: 30, max_humidity: 70}
  cover.shutters: {name: Bedroom shutters, area: Master bedroom, device_class: shutter, supported_features: 15}
  cover.awning: {name: Awning, area: Patio, device_class: awning, supported_features: 15}
  cover.gate: {name: Driveway gate, device_class: gate, supported_features: 3}
  lock.front: {name: Front door, area: Entryway}
  lock.patio: {name: Patio door lock, area: Patio}
  climate.lounge:
    {name: Lounge thermostat, area: Lounge, supported_features: 401, min_temp: 7, max_temp: 30,
     hvac_modes: ["off", heat], preset_modes: [eco, away]}
  climate.bedroom:
    {name: Bedroom AC, area: Master bedroom, supported_features: 385, min_temp: 16, max_temp: 30,
     hvac_modes: ["off", cool, dry]}
  media_player.tv: {name: Lounge TV, area: Lounge, device_class: tv, supported_features: 22925, source_list: [Netflix, HDMI 2]}
  media_player.sonos: {name: Sonos, area: Dining room, device_class: speaker, supported_features: 20541}
  vacuum.roomba: {name: Roomba, supported_features: 8220}
  siren.cellar: {name: Siren, area: Basement, supported_features: 3}
  alarm_control_panel.home: {name: Alarm, supported_features: 7}
  binary_sensor.front: {name: Front door contact, area: Entryway, device_class: door}
  binary_sensor.patio: {name: Patio door, area: Patio, device_class: door}
  binary_sensor.freezer: {name: Freezer door, area: Basement, device_class: door}
  binary_sensor.nursery_window: {name: Nursery window, area: Nursery, device_class: window}
  binary_sensor.kitchen_window: {name: Kitchen window, area: Kitchen, device_class: window}
  binary_sensor.landing: {name: Landing motion sensor, area: Landing, device_class: motion}
  binary_sensor.study: {name: Study occupancy, area: Study, device_class: occupancy}
  binary_sensor.water: {name: Water sensor, area: Basement, device_class: moisture}
  binary_sensor.mailbox: {name: Mailbox, device_class: opening}
  sensor.nursery_temperature: {name: Nursery temperature, area: Nursery, device_class: temperature, unit_of_measurement: °C}
  sensor.nursery_humidity: {name: Nursery humidity, area: Nursery, device_class: humidity, unit_of_measurement: "%"}
  sensor.outside: {name: Outside temperature, area: Patio, device_class: temperature, unit_of_measurement: °C}
  sensor.wind: {name: Wind speed, area: Patio, device_class: wind_speed, unit_of_measurement: km/h}
  sensor.dryer: {name: Dryer power, area: Basement, device_class: power, unit_of_measurement: W}
  sensor.solar: {name: Solar production, device_class: power, unit_of_measurement: W}
  sensor.phone: {name: Priya's phone battery, device_class: battery, unit_of_measurement: "%"}
  sensor.lux: {name: Lounge illuminance, area: Lounge, device_class: illuminance, unit_of_measurement: lx}
  input_boolean.vacation: {name: Vacation mode}
  scene.relax: {name: Relax}
  scene.all_off: {name: Lights out}
  script.bedtime: {name: Bedtime routine}
  script.feed: {name: Feed the cat}
  person.priya: {name: Priya}
  person.tom: {name: Tom}
  zone.school: {name: School}

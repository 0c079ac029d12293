daylight:
  name: Daylight
  min: 0
  max: 1000
  unit_of_measurement: lx
bathroom_humidity:
  name: Bathroom humidity
  min: 0
  max: 100
  unit_of_measurement: "%"
radio_volume:
  name: Radio volume
  min: 0
  max: 100
  unit_of_measurement: "%"

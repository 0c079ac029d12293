input_boolean:
  garden_valve:
    name: Garden valve
    icon: mdi:valve
  garden_pump:
    name: Garden pump
    icon: mdi:pump

house_mode:
  name: House mode
  icon: mdi:home
  options: [Home, Away, Holiday]

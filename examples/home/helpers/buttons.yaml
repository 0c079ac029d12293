bedtime:
  name: Bedtime
  icon: mdi:bed
reading_lamp_button:
  name: Reading lamp button
  icon: mdi:gesture-tap-button
doorbell:
  name: Doorbell
  icon: mdi:doorbell

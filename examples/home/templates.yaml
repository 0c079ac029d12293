- binary_sensor:
    - name: Dark outside
      unique_id: dark_outside
      state: "{{ states('input_number.daylight') | float(0) < 50 }}"

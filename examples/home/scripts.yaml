everything_off:
  alias: Everything off
  sequence:
    - action: input_boolean.turn_off
      target:
        entity_id:
          - input_boolean.hall_light
          - input_boolean.television

# Model-labelled requests for flat.yaml, written to mislead the matcher. Notation as in requests_basic.yaml.
# Several rules in one sentence
When the TV turns on, turn off the sofa lamp, and when the TV turns off, turn on the sofa lamp: null
When the patio door opens, turn on the siren, and if vacation mode is on, notify Priya: null
Turn on the kettle at 7am and turn off the TV when Tom leaves: null
When the patio door opens, turn on the sofa lamp, and turn off the sofa lamp at 11pm: null
Turn on the sofa lamp at sunset and turn off the kettle if Tom is away: null
If Tom is home, turn on the kettle and the siren at 7am: [state.arrives:person.tom, time.at at=07:00, switch.turn_on:switch.kettle, siren.turn_on:siren.cellar]
When the patio door opens and then the front door opens, notify Priya: null
At 7am turn on the kettle once: null
# Times
Turn on the fairy lights between 6pm and 11pm: null
When the patio door opens between 9:00 and 5:00, notify Priya: null
When the patio door opens between 7:00 and 11:00 pm, notify Priya: null
When the patio door opens before midnight, notify Priya: null
When the patio door opens after midnight, notify Priya: null
When the patio door opens between 9:00 and noon, notify Priya: [door.opened:binary_sensor.patio, time.between after=09:00 before=12:00, notify.mobile_app_priya_iphone]
When the patio door opens after 10pm and before 6am, notify Priya: [door.opened:binary_sensor.patio, time.between after=22:00 before=06:00, notify.mobile_app_priya_iphone]
When the patio door opens after sunset and before sunrise, notify Priya: [door.opened:binary_sensor.patio, sun.down, notify.mobile_app_priya_iphone]
Every evening at 12:00 lock the front door: [time.at at=00:00, lock.lock:lock.front]
At 7.30pm turn on the kettle: [time.at at=19:30, switch.turn_on:switch.kettle]
# Steps and rates
At 11pm brighten the sofa lamp 20%: null
When the nursery temperature rises over 2 degrees in 10 minutes, notify Priya: null
When the nursery temperature is above twenty five degrees, notify Priya: [numeric_state.above:sensor.nursery_temperature above=25, notify.mobile_app_priya_iphone]
# Words and messages
When the siren goes off, notify Priya: [siren.turned_on:siren.cellar, notify.mobile_app_priya_iphone]
When the patio door opens, feed the cat: [door.opened:binary_sensor.patio, script.turn_on:script.feed]
"At 7am tell Priya: guests are here, unlock the front door": [time.at at=07:00, "notify.mobile_app_priya_iphone message=guests are here, unlock the front door"]
When the patio door opens, notify Priya that it is open, but only at night: [door.opened:binary_sensor.patio, sun.down, notify.mobile_app_priya_iphone message=it is open]

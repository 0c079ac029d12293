- id: automationscheck
  name: Check Home Assistant automations
  description: Finds conflicts, loops and dead branches. Set args to the configuration folder if it is not the root.
  entry: automationscheck
  args: [.]
  language: python
  language_version: python3.14
  files: \.ya?ml$
  # A finding spans files, so the whole configuration is checked, once.
  pass_filenames: false

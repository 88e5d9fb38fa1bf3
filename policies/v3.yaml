# yaml-language-server: $schema=../schemas/policy.schema.json
schema_version: 1
name: v3
description: Stone's posterior with jointly fitted channels, a library shield and break-even floors.
metric: casmi26
channels:
  - match: "library*"
    role: library
    lower_is_better: false
    over_spectra: max
    spectra_rrf_k: 60
    found_at: 0.7
    detection: 0.9
    working: 1.0
  - match: "analog*"
    role: expansion
    lower_is_better: false
    over_spectra: max
    spectra_rrf_k: 60
    found_at: null
    detection: 0.9
    working: 0.5
  # An engine that lists nothing has often just failed or timed out.
  - match: "*"
    role: database
    lower_is_better: false
    over_spectra: max
    spectra_rrf_k: 60
    found_at: null
    detection: 0.9
    working: 0.5
first_pass: [library, database]
gates:
  - name: library-shield
    when: {feature: top_score, of: library, at_least: 0.7}
    then: {kind: earliest_slot, role: expansion, channel: null, slot: 2}
ranking:
  kind: posterior
  class_prior: [0.16, 0.45, 0.39]
  coverage: [0.95, 0.9, 0.15]
  detection_cap: 0.9
  penalty: 15
  weights: {}
slots:
  - name: break-even
    when: null
    kind: break_even
    role: expansion
    channel: null
    floors: [0.2, 0.03, 0.014, 0.008, 0.006, 0.0047, 0.0042, 0.0038, 0.0033, 0.0029, 0.0025]
    placement: ranked

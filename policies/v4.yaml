# yaml-language-server: $schema=../schemas/policy.schema.json
schema_version: 1
name: v4
description: The posterior with absolute scores, evidence for the class and priors. It ranks with no known answers too.
metric: casmi26
channels:
  - match: "library*"
    role: library
    from_table: true
    lower_is_better: false
    scale: null
    depth: 200
    over_spectra: max
    spectra_rrf_k: 60
    found_at: 0.7
    detection: 0.9
    working: 1.0
  - match: "analog*"
    role: expansion
    from_table: true
    lower_is_better: false
    scale: null
    depth: 200
    over_spectra: max
    spectra_rrf_k: 60
    found_at: null
    detection: 0.9
    working: 0.5
  # An engine that lists nothing has often just failed or timed out.
  - match: "*"
    role: database
    from_table: true
    lower_is_better: false
    scale: null
    depth: 200
    over_spectra: max
    spectra_rrf_k: 60
    found_at: null
    detection: 0.9
    working: 0.5
first_pass: [library, database]
gates:
  - name: library-shield
    when: {feature: top_score, of: library, at_least: 0.9}
    then: {kind: earliest_slot, role: expansion, channel: null, slot: 2}
ranking:
  kind: posterior
  class_prior: [0.16, 0.45, 0.39]
  coverage: [0.95, 0.9, 0.08]
  detection_cap: 0.9
  penalty: 15
  weights: {}
  terms:
    lists:
      reciprocal_rank: {start: 1.2, spread: 0.15, shared_spread: 0.4}
      z_score: {start: 0.6, spread: 0.35, shared_spread: 0.4}
      closeness: {start: 1.2, spread: 0.05, shared_spread: 0.05}
      listed: {start: 1.0, spread: 0.15, shared_spread: 0.2}
      level: {start: 2.0, spread: 1.0, shared_spread: 1.0}
      similarity: {start: 6.0, spread: 2.0, shared_spread: 0}
      log_length: {start: 0, spread: 0.3, shared_spread: 0.3}
      agreement: {start: 0, spread: 0.1, shared_spread: 0.7}
    support: {start: -2.0, spread: 1.0}
    strength_spread: 0.15
    scale_spread: 0.4
    answers_for_half: 50
    copies_from: 0.8
    # The channels of `casmi-spec baseline`, whose two engines each score known and novel structures.
    same_scale:
      - [neighbours, analog]
      - [fragments, analog_fragments]
    priors:
      - {column: prior_databases, start: 0.5, spread: 0.5, detail_spread: 0.25}
      - {column: "prior_*", start: 0.1, spread: 0.3, detail_spread: 0.25}
slots:
  - name: break-even
    when: null
    kind: break_even
    role: expansion
    channel: null
    floors: own_list
    placement: ranked
levels:
  - level: 2a
    library_match: {similarity: 0.7, lead: 0.05, matched_peaks: 3, mass_error_ppm: 25}
    when: null
  - {level: "3", library_match: null, when: null}
